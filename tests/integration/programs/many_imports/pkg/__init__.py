with open(__file__):
    VALUE = 1
