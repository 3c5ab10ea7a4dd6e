import json
import subprocess
import sys

days = int(json.load(sys.stdin)["days"])
log = subprocess.run(
    ["git", "log", f"--since={days} days ago", "--no-merges", "--format=%aN%x09%as %s"],
    capture_output=True, encoding="utf-8", errors="replace",
)
if log.returncode:
    sys.exit(log.stderr)

by_author = {}
for line in log.stdout.split("\n")[:-1]:
    author, commit = line.split("\t", 1)
    by_author.setdefault(author, []).append(commit)

print(f"Commits in the last {days} days: {sum(map(len, by_author.values()))}")
for author, commits in sorted(by_author.items()):
    print(f"\n{author}", *commits, sep="\n- ")
