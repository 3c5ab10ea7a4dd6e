from stock import quantity


def line(item: dict[str, int]) -> str:
    return f"{quantity(item)} left"
