from machine import Pin
from sensor import button_pins, next_reading

from qceptron_device.learner import Learner

# A button for each class, in the order that `qceptron show` lists them.
buttons = [Pin(number, Pin.IN, Pin.PULL_UP) for number in button_pins]

with Learner() as learner:
    window = learner.window
    assert window, "train the model with --window"
    while True:
        if window.push(next_reading()):
            for label, button in enumerate(buttons):
                if not button.value():
                    learner.teach(window.features, label)
            print(learner.name_of(learner.predict(window.features)))
