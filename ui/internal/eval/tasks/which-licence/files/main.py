print("tide tables")
