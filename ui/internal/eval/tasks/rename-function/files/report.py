from stock import get_qty


def line(item: dict[str, int]) -> str:
    return f"{get_qty(item)} left"
