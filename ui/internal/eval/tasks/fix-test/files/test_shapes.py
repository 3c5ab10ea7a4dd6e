from shapes import area, perimeter

assert area(3, 4) == 12, area(3, 4)
assert perimeter(3, 4) == 14
print("ok")
