"""The arguments come as JSON on stdin. What is printed goes to the model; a status other than 0 is a failure."""
import json
import sys

arguments = json.load(sys.stdin)
print(len(arguments["text"].split()), "words")
