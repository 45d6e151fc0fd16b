"""Which serial ports look like boards, judged without opening any."""

from dataclasses import dataclass
from os.path import normcase

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from qceptron.errors import DeviceError
from qceptron.link import drives, usb_ids

# What MicroPython's TinyUSB builds call their serial interface. Windows does not pass it on.
_INTERFACE = "Board CDC"


@dataclass(frozen=True)
class Port:
    name: str
    description: str
    usb_id: str | None
    # "yes", "maybe" or "no". CircuitPython counts too.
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
    maybe = ", ".join(port.name for port in ports if port.micropython == "maybe")
    if maybe:
        hint = f"if yours is behind {maybe}, name it with --device"
    elif ports:
        hint = "name its port with --device, or plug one in with a cable that carries data"
    else:
        hint = "there are no serial ports, so plug one in with a cable that carries data"
    seen = "".join(
        f"\n  {port.name}  {port.usb_id or 'not USB'}  {port.description}" for port in ports
    )
    raise DeviceError(
        f"no port is sure to be a MicroPython or CircuitPython board: {hint}"
        + (seen and f". The ports are:{seen}")
    )


def is_cp210x(name: str) -> bool:
    info = _named(name)
    return info is not None and info.vid == usb_ids.CP210X_VENDOR


def serial_number_of(name: str) -> str | None:
    info = _named(name)
    return None if info is None else info.serial_number


def port_with(serial_number: str | None) -> str | None:
    """The one board with this serial number. Adapters share theirs, so they never count."""
    boards = [info for info in list_ports.comports() if _looks(info) == "yes"]
    names = [
        info.device for info in boards if serial_number and info.serial_number == serial_number
    ]
    return names[0] if len(names) == 1 else None


def _named(name: str) -> ListPortInfo | None:
    """Windows opens COM5 as com5 too, and with the prefix of a device's path."""
    wanted = normcase(name.removeprefix("\\\\.\\"))
    return next((info for info in list_ports.comports() if normcase(info.device) == wanted), None)


def _looks(info: ListPortInfo) -> str:
    """Only a "yes" is ever written to without being named."""
    usb_id = info.vid, info.pid
    named = "micropython" in f"{info.manufacturer} {info.product} {info.description}".lower()
    if named or usb_id in usb_ids.MICROPYTHON or _is_circuitpython(info):
        return "yes"
    if usb_id in usb_ids.BOARDS:
        return "yes" if info.interface == _INTERFACE else "maybe"
    return "maybe" if info.vid in usb_ids.ADAPTER_VENDORS else "no"


def _is_circuitpython(info: ListPortInfo) -> bool:
    """Its ids are the boards' own. Windows names no interface, so there the drive must tell."""
    if info.interface and info.interface.startswith("CircuitPython"):
        return "CDC2" not in info.interface  # that is its data port, which has no REPL
    return bool(info.serial_number and drives.drives_of(info.serial_number))
