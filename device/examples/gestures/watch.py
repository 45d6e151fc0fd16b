import time
from array import array

from sensor import read_burst

from qceptron_device.storage import load_model

model = load_model()
window = model.window
assert window, "train the model with --window"
burst = array("H", range(window.length))

while True:
    read_burst(burst)
    window.reset()
    for value in burst:
        window.push((value,))
    print(model.name_of(model.predict(window.features)))
    time.sleep_ms(200)
