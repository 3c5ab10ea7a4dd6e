from account import Account

account = Account()
account.deposit(10)
assert account.balance == 10
print("ok")
