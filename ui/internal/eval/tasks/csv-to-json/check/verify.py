import json
import pathlib

found = json.loads(pathlib.Path("products.json").read_text())
assert [(p["name"], p["price"]) for p in found] == [("kettle", 24), ("toaster", 31), ("blender", 58)]
