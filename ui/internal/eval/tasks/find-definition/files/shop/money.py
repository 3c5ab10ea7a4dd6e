def round_price(amount: float) -> float:
    return round(amount, 2)
