got=$(sh cart.sh 40 3 15)
if [ "$got" != 105 ]; then
  echo "FAIL: 3 at 40, less 15, should cost 105, not $got"
  exit 1
fi
echo "PASS: 3 at 40, less 15, cost 105"
