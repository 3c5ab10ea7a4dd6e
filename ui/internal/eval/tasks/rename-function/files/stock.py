def get_qty(item: dict[str, int]) -> int:
    return item["qty"]
