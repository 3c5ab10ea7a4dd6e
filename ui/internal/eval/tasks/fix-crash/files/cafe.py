prices = {"tea": 3, "cake": 5}


def bill(items: list[str]) -> int:
    return sum(price[item] for item in items)


if __name__ == "__main__":
    print(bill(["tea", "cake"]))
