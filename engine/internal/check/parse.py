import json
import sys

faults = {}
for path, text in json.loads(sys.stdin.buffer.read()).items():
    try:
        compile(text, "<text>", "exec", dont_inherit=True)
        faults[path] = ""
    except SyntaxError as error:
        faults[path] = "line %s: %s" % (error.lineno, error.msg)
    except (MemoryError, RecursionError, ValueError):
        pass
json.dump(faults, sys.stdout)
