from account import Account

account = Account()
account.deposit(10)
assert account.balance == 10
account.withdraw(3)
assert account.balance == 7
print("ok")
