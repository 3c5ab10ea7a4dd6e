import subprocess

from account import Account

subprocess.run(["python3", "-B", "test_account.py"], check=True)
account = Account()
account.deposit(10)
account.withdraw(4)
try:
    account.withdraw(7)
except ValueError:
    assert account.balance == 6
else:
    raise AssertionError("an overdraft was allowed")
