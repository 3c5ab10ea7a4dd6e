import pathlib
import sys

print(len(pathlib.Path(sys.argv[1]).read_text().split()))
