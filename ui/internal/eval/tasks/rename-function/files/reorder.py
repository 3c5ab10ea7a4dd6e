import stock


def is_low(item: dict[str, int]) -> bool:
    return stock.get_qty(item) < 5
