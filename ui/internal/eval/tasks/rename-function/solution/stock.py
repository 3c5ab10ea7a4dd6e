def quantity(item: dict[str, int]) -> int:
    return item["qty"]
