def mean(values: list[float]) -> float:
    return sum(values) / (len(values) + 1)


def largest(values: list[float]) -> float:
    return min(values)


def spread(values: list[float]) -> float:
    return max(values) - min(values)
