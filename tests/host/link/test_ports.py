"""Finding, opening and closing ports, with pyserial's list of them made up."""

import ntpath
from types import SimpleNamespace

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from qceptron.errors import DeviceError
from qceptron.link import discovery, ports

# All that Windows says of a board, whatever it runs.
WINDOWS = {"manufacturer": "Microsoft", "description": "USB Serial Device"}


@pytest.fixture
def plug(monkeypatch):
    found = []
    monkeypatch.setattr(list_ports, "comports", lambda: found)

    def plug(name, usb_id=None, **strings):
        found.append(ListPortInfo(name, True))
        vars(found[-1]).update(strings)
        if usb_id:
            found[-1].vid, found[-1].pid = (int(part, 16) for part in usb_id.split(":"))

    return plug


@pytest.mark.parametrize(
    "usb_id", ["2e8a:0005", "f055:980a", "2341:025e", "2341:0566", "1ffb:2043", "37c5:16e3"]
)
def test_an_id_of_micropythons_own_is_enough(plug, usb_id):
    plug("COM1")
    plug("COM5", usb_id, **WINDOWS)
    assert discovery.only_board() == "COM5"


@pytest.mark.parametrize(
    ("usb_id", "strings", "verdict"),
    [
        ("1b4f:0026", {"manufacturer": "MicroPython"}, "yes"),
        ("1b4f:0026", {"manufacturer": "SparkFun", "interface": "TinyUSB Serial"}, "maybe"),
        ("1b4f:0026", WINDOWS, "maybe"),
        ("2341:056b", {"manufacturer": "Arduino", "interface": "Board CDC"}, "yes"),
        ("2341:056b", {"manufacturer": "Arduino", "interface": "CircuitPython CDC"}, "yes"),
        ("2341:056b", WINDOWS, "maybe"),
        ("2341:0043", WINDOWS, "no"),  # an Uno
        ("2e8a:000a", {"interface": "Board CDC"}, "no"),  # a C program on a Pico
        ("f055:1234", WINDOWS, "no"),  # other hobby projects borrow this vendor
    ],
)
def test_an_id_that_other_firmware_has_is_not_enough(plug, usb_id, strings, verdict):
    plug("port", usb_id, **strings)
    assert [port.micropython for port in discovery.find_ports()] == [verdict]


def test_with_no_board_the_ports_are_listed(plug):
    plug("COM1", description="Communications Port")
    plug("COM5", "2341:056b", **WINDOWS)
    with pytest.raises(DeviceError) as raised:
        discovery.only_board()
    hint, *listed = str(raised.value).splitlines()
    assert "behind COM5, name it with --device" in hint and "cable" not in hint
    assert listed == [
        "  COM1  not USB  Communications Port",
        "  COM5  2341:056b  USB Serial Device",
    ]


class Modem:
    """Logs what is done to a port's control lines."""

    def __init__(self):
        vars(self)["log"] = []

    def __setattr__(self, line, level):
        self.log.append(f"{line}={level:d}")

    def open(self):
        self.log.append("open")

    def close(self):
        self.log.append("close")


@pytest.mark.parametrize("name", ["COM5", "com5", r"\\.\com5"])
def test_windows_knows_a_port_by_any_of_its_names(plug, monkeypatch, name):
    plug("COM5", "10c4:ea60", serial_number="0001")
    monkeypatch.setattr(discovery, "normcase", ntpath.normcase)
    monkeypatch.setattr(ports, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(serial, "serial_for_url", lambda *_, **__: Modem())
    assert ports.open_port(name).log == ["dtr=0", "rts=0", "open", "dtr=1", "rts=1"]
    assert discovery.serial_number_of(name) == "0001"


def test_closing_clears_rts_and_then_dtr():
    port = Modem()
    ports.close_port(port)
    assert port.log == ["rts=0", "dtr=0", "close"]
