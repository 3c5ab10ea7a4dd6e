import reorder
import report
import stock

assert stock.quantity({"qty": 2}) == 2
assert report.line({"qty": 2}) == "2 left"
assert reorder.is_low({"qty": 2})
