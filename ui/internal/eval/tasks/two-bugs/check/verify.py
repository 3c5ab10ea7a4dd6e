from figures import largest, mean, spread

assert mean([1, 2, 6]) == 3
assert largest([5, -1]) == 5
assert spread([1, 4, 2]) == 3
