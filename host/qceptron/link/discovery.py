"""Which serial ports look like MicroPython boards, judged by USB's descriptors alone."""

from dataclasses import dataclass

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from qceptron.errors import DeviceError

_MICROPYTHON_VENDOR = 0xF055
_CP210X_VENDOR = 0x10C4
# A Pico, and an ESP32-S2 or S3, when they run MicroPython.
_MICROPYTHON_IDS = {(0x2E8A, 0x0005), (0x303A, 0x4001)}
# Espressif's USB-Serial-JTAG, and the CP210x, CH340 and FTDI adapters. They are on most ESP boards,
# and on printers and much else, so nothing is written to one unless the user names it.
_ADAPTER_VENDORS = {0x303A, _CP210X_VENDOR, 0x1A86, 0x0403}


@dataclass(frozen=True)
class Port:
    name: str
    description: str
    usb_id: str | None
    # "yes", "maybe" or "no"
    micropython: str


def find_ports() -> list[Port]:
    ports = []
    for info in sorted(list_ports.comports()):
        usb_id = None if info.vid is None else f"{info.vid:04x}:{info.pid:04x}"
        ports.append(Port(info.device, info.description, usb_id, _looks(info)))
    return ports


def only_board() -> str:
    ports = find_ports()
    boards = [port.name for port in ports if port.micropython == "yes"]
    if len(boards) == 1:
        return boards[0]
    if boards:
        raise DeviceError(
            f"several boards are plugged in ({', '.join(boards)}): name one with --device"
        )
    adapters = ", ".join(port.name for port in ports if port.micropython == "maybe")
    hint = "plug one in with a cable that carries data"
    if adapters:
        hint = f"if yours is behind {adapters}, name it with --device"
    raise DeviceError(f"no port looks like a MicroPython board: {hint}")


def is_cp210x(name: str) -> bool:
    return any((info.device, info.vid) == (name, _CP210X_VENDOR) for info in list_ports.comports())


def serial_number_of(name: str) -> str | None:
    return next((info.serial_number for info in list_ports.comports() if info.device == name), None)


def port_with(serial_number: str | None) -> str | None:
    """The one board with this serial number. Adapters share theirs, so they never count."""
    boards = [info for info in list_ports.comports() if _looks(info) == "yes"]
    names = [
        info.device for info in boards if serial_number and info.serial_number == serial_number
    ]
    return names[0] if len(names) == 1 else None


def _looks(info: ListPortInfo) -> str:
    named = "micropython" in f"{info.manufacturer} {info.product} {info.description}".lower()
    if named or info.vid == _MICROPYTHON_VENDOR or (info.vid, info.pid) in _MICROPYTHON_IDS:
        return "yes"
    return "maybe" if info.vid in _ADAPTER_VENDORS else "no"
