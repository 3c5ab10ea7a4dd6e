got=$(sh cart.sh 40 3)
if [ "$got" != 125 ]; then
  echo "FAIL: 3 at 40, with shipping, should cost 125, not $got"
  exit 1
fi
echo "PASS: 3 at 40, with shipping, cost 125"
