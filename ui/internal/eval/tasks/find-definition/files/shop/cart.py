from shop.money import round_price


def total(prices: list[float]) -> float:
    return round_price(sum(prices))
