import json
import pathlib
import sqlite3
import sys

path = pathlib.Path(json.load(sys.stdin)["database"])
try:
    database = sqlite3.connect(path.resolve().as_uri() + "?mode=ro", uri=True)
    for (definition,) in database.execute("SELECT sql FROM sqlite_master WHERE type IN ('table', 'view')"):
        print(definition)
except sqlite3.Error as error:
    sys.exit(f"{path}: {error}")
