"""An oxygen probe and a relay board, which speak Modbus RTU on the machine's serial ports."""
import math
import socketserver
import struct
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from pymodbus.utilities import computeCRC

READ_COILS = 1
# The requests that these devices get all have this form: device, function, address, value and checksum.
REQUEST = struct.Struct(">BBHHH")


def serve(path: str, answer: Callable[[int, int, int], bytes]) -> None:
    """Answers each request on a socket. `answer` makes the reply's data of the function, address and value."""
    class Line(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            received = b""
            with suppress(ConnectionError):  # The power is cut.
                while byte := self.rfile.read(1):
                    received = (received + byte)[-REQUEST.size:]
                    if len(received) < REQUEST.size:
                        continue
                    device, function, address, value, checksum = REQUEST.unpack(received)
                    if checksum == computeCRC(received[:-2]):
                        reply = bytes([device, function]) + answer(function, address, value)
                        self.wfile.write(reply + struct.pack(">H", computeCRC(reply)))
                        received = b""

    threading.Thread(target=socketserver.UnixStreamServer(path, Line).serve_forever, daemon=True).start()


def oxygen_probe(_function: int, _address: int, _count: int) -> bytes:
    """A Renke RS-LDO in good water, which changes enough not to look frozen."""
    swing = math.sin(time.time() / 100)
    return struct.pack(">B3f", 12, 0.95 + 0.01 * swing, 7.4 + 0.1 * swing, 28 + 0.1 * swing)


@dataclass
class MotorRun:
    coil: int
    start: float
    seconds: float


class RelayBoard:
    """A Waveshare board. It keeps its power when the box loses it, and remembers every time that a motor started."""
    FLASH_ON = 0x0200

    def __init__(self, notice: Callable[[str], None]) -> None:
        self.notice = notice
        self.runs: list[MotorRun] = []
        self.on_until: dict[int, float] = {}

    def answer(self, function: int, address: int, value: int) -> bytes:
        now = time.time()
        if function == READ_COILS:
            return bytes([1, now < self.on_until.get(address, 0)])
        if address >= self.FLASH_ON:
            run = MotorRun(address - self.FLASH_ON, now, value / 10)
            self.runs.append(run)
            self.on_until[run.coil] = now + run.seconds
            self.notice("motor on")
        elif value != 0:
            self.runs.append(MotorRun(address, now, math.inf))
        elif self.on_until.pop(address, None):
            self.notice("motor off")
        return struct.pack(">HH", address, value)
