"""USB vendor and product ids, from the ports and board definitions of MicroPython 1.28."""

CP210X_VENDOR = 0x10C4
# Espressif's USB-Serial-JTAG, and the CP210x, CH340 and FTDI adapters. They are on most ESP boards,
# and on printers and much else.
ADAPTER_VENDORS = {0x303A, CP210X_VENDOR, 0x1A86, 0x0403}


def _pairs(products: dict[int, tuple[int, ...]]) -> set[tuple[int, int]]:
    return {(vendor, product) for vendor in products for product in products[vendor]}


# The ids that MicroPython's firmware takes for itself.
MICROPYTHON = _pairs(
    {
        0xF055: tuple(range(0x9800, 0x980B)),  # the default of stm32, samd, nrf and others
        0x2E8A: (0x0005,),  # rp2's default
        0x303A: (0x4001,),  # esp32's default
        0x1FFB: (0x2043, 0x2044),  # Pololu
        0x2341: (0x025A, 0x025E, 0x0468, 0x055B, 0x055F, 0x0564, 0x0566),  # Arduino
        0x37C5: (0x1206, 0x16E3),  # OpenMV
    }
)

# These tell the board but not its firmware. An Arduino sketch has SparkFun's and Waveshare's, and
# CircuitPython has Unexpected Maker's and the Nano ESP32's. The rest are not known to be safer.
BOARDS = _pairs(
    {
        0x1209: (0xF502,),  # Silicognition
        0x15BA: (0x0046,),  # Olimex
        0x16D0: (0x08C7,),  # Pimoroni
        0x1B4F: (0x0025, 0x0026, 0x0038, 0x0039, 0x0044, 0x0046, 0x0047),  # SparkFun
        0x2341: (0x056B,),  # Arduino's Nano ESP32
        0x239A: (0x80F2, 0x80F8, 0x80FE),  # Adafruit
        0x2886: (0x0045,),  # Seeed
        0x2E8A: (0x1002, 0x101F, 0x1020, 0x1021, 0x110A),  # Pimoroni, Waveshare and Cytron
        0x2FE3: (0x0001,),  # the zephyr port, like any sample of Zephyr's
        # Unexpected Maker
        0x303A: (0x80D1, 0x80D4, 0x80D7, 0x817A, 0x81B1, 0x81FC, 0x81FF, 0x8225),
    }
)
