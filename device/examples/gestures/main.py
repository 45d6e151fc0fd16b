from machine import Pin
from sensor import button_pins, next_window

from qceptron_device.learner import Learner

# A button for each class, in the order that `qceptron show` lists them.
buttons = [Pin(number, Pin.IN, Pin.PULL_UP) for number in button_pins]

with Learner() as learner:
    while True:
        x = next_window()
        for label, button in enumerate(buttons):
            if not button.value():
                learner.teach(x, label)
        print(learner.name_of(learner.predict(x)))
