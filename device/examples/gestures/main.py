from machine import Pin
from sensor import button_pins, next_reading

from qceptron_device.learner import Learner

button, lessons = Pin(button_pins[0], Pin.IN, Pin.PULL_UP), 0

with Learner() as learner:
    window = learner.window
    assert window, "train the model with --events"
    while True:
        if not lessons and not button.value():
            label, lessons = learner.add_class("gesture%d" % len(learner.model.classes)), 3
        if window.push(next_reading()):
            if lessons:
                lessons -= learner.teach(window.features, label)
                print("again" if lessons else "learned " + learner.name_of(label))
            elif learner.novelty(window.features) <= 200:
                print(learner.name_of(learner.predict(window.features)))
