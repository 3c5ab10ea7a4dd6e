total = 0
for n in range(1, 400):
    total = (total * 31 + n) % 99991
print(total)
