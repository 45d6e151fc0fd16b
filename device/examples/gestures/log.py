from sensor import next_reading

while True:
    print("x:%d y:%d z:%d" % tuple(next_reading()))
