import stock


def is_low(item: dict[str, int]) -> bool:
    return stock.quantity(item) < 5
