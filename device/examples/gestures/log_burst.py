from array import array

from sensor import read_burst

burst = array("H", range(4096))
read_burst(burst)
for value in burst:
    print("x:%d" % value)
