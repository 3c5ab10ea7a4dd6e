import pathlib
import subprocess

pathlib.Path("other.txt").write_text("a b\nc  d e f g\n")
assert subprocess.check_output(["python3", "tally.py", "other.txt"], text=True).strip() == "7"
