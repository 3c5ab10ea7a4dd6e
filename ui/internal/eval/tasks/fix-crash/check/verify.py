from cafe import bill

assert bill(["tea", "tea", "cake"]) == 11
