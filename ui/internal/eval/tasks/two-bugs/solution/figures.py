def mean(values: list[float]) -> float:
    return sum(values) / len(values)


def largest(values: list[float]) -> float:
    return max(values)


def spread(values: list[float]) -> float:
    return max(values) - min(values)
