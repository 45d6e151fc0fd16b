"""Opening a serial port or a pyserial URL, with a cure for each way that fails."""

import errno
import os
import socket
from contextlib import suppress

import serial
from serial.urlhandler import protocol_socket

from qceptron.errors import DeviceError
from qceptron.link.discovery import is_cp210x

BAUD_RATE = 115200
READ_SECONDS = 0.01
_WRITE_SECONDS = 3


class _SocketPort(protocol_socket.Serial):
    """pyserial's socket:// holds small writes back, and sleeps 0.3 s when it closes."""

    _socket: socket.socket

    def open(self) -> None:
        super().open()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._socket.close()


def open_port(name: str) -> serial.SerialBase:
    try:
        if name.startswith("socket://"):
            return _SocketPort(name, timeout=READ_SECONDS, write_timeout=_WRITE_SECONDS)
        port = serial.serial_for_url(
            name,
            BAUD_RATE,
            timeout=READ_SECONDS,
            write_timeout=None if name.startswith("rfc2217://") else _WRITE_SECONDS,
            exclusive=True,
            do_not_open=True,
        )
        # Windows' CP210x driver raises RTS before DTR on opening, and that resets an ESP32.
        in_order = os.name == "nt" and is_cp210x(name)
        if in_order:
            port.dtr = port.rts = False
        port.open()
        if in_order:
            port.dtr = True
            port.rts = True
        return port
    except (OSError, ValueError) as error:
        raise DeviceError(_why_not(name, error)) from error


def close_port(port: serial.SerialBase) -> None:
    # In this order: RTS on its own resets an ESP32, and DTR on its own holds its boot pin low.
    with suppress(OSError):
        port.rts = False
        port.dtr = False
    with suppress(OSError):
        port.close()


def _why_not(name: str, error: Exception) -> str:
    number = getattr(error, "errno", None)
    # Windows gives no errno, and says "access denied" of a port that is in use.
    if number in (errno.EBUSY, errno.EAGAIN) or (
        number is None and "PermissionError" in str(error)
    ):
        return f"{name} is in use: close the other program (Thonny, mpremote, a serial monitor)"
    if number in (errno.EACCES, errno.EPERM):
        return (
            f"no permission to open {name}: add yourself to its group "
            "(`sudo usermod -aG dialout $USER`), then log in again"
        )
    if number == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"there is no port {name}: `qceptron devices` lists those that there are"
    return f"cannot open {name} as a serial port: {error}"
