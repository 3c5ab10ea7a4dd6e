from words import shout, whisper

assert shout("Hi") == "HI"
assert whisper("Hi There") == "hi there"
