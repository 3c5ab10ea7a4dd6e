import csv
import json
import pathlib
import sqlite3
import sys

SHOWN = 20

arguments = json.load(sys.stdin)
path = pathlib.Path(arguments["database"])
with open("result.csv", "w", newline="", encoding="utf-8") as result:  # emptied first, so that old rows cannot pass the check
    try:
        cursor = sqlite3.connect(path.resolve().as_uri() + "?mode=ro", uri=True).execute(arguments["sql"])
        table = [[column[0] for column in cursor.description or []], *cursor]
    except sqlite3.Error as error:
        sys.exit(f"{path}: {error}")
    csv.writer(result).writerows(table)

csv.writer(sys.stdout, lineterminator="\n").writerows(table[:SHOWN + 1])
print(f"Rows saved in result.csv: {len(table) - 1}")
