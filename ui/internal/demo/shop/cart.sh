# Prints what a cart costs: sh cart.sh PRICE QUANTITY
shipping=9
echo $(($1 * $2 + shipping))
