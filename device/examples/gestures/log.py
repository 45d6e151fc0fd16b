from sensor import next_window, window

while True:
    print(*["%s:%d" % pair for pair in zip(window.names, next_window())])
