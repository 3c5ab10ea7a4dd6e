# Prints what a cart costs: sh cart.sh PRICE QUANTITY DISCOUNT
price=$1
quantity=$2
discount=$3

total=$((price * quantity))
echo "$total"
