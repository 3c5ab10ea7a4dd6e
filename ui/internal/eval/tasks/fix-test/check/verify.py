from shapes import area, perimeter

assert area(5, 7) == 35
assert perimeter(5, 7) == 24
