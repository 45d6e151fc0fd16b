"""What the agent does for each kind of frame. Bad requests raise ValueError."""

import gc

from qceptron_core import Perceptron
from qceptron_core.files.frames import RowReader
from qceptron_core.runtime import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from qceptron_core.files.frames import Frame
    from qceptron_core.hints import Bytes, Words

_ROWS_PER_FRAME = const(6)
_BYTES_PER_FRAME = const(39)
_LEARN = const(2)
_PREDICT = const(3)
_PART = const(4)
_BEGIN = const(5)
_WRITE = const(6)
_READ = const(7)
_SET_MODEL = const(8)
_SET_COLUMNS = const(9)
_GET_MODEL = const(10)
_GET_WORDS = const(11)
_GET_STORED = const(12)
_STORE = const(13)
_BENCH = const(14)
_TEACH = const(16)
_CHECK_WRAPPER = const(17)
_SELF_TESTS = const(18)
_PUSH = const(19)
_GET_FEATURES = const(20)
_NOVELTY = const(21)
_RAISED = const(16777216)

_PRIME = const(16777213)
# Above the largest model that the core accepts.
_BLOB_LIMIT = const(4194304)


class Commands:
    """Anything longer than a frame, in either direction, passes through `blob`."""

    def __init__(self) -> None:
        self.model: Perceptron | None = None
        self._blob: Bytes = b""
        self._filled = 0
        self._reader: RowReader | None = None

    def run(self, request: "Frame", reply: "Frame") -> None:
        kind = request.kind
        if _LEARN <= kind <= _PART or kind in (_TEACH, _PUSH, _NOVELTY):
            self._take_rows(request, reply)
        elif kind == _WRITE:
            self._write(request)
        elif kind == _READ:
            start = request.number(0)
            for index in range(start, min(start + _BYTES_PER_FRAME, len(self._blob)), 3):
                reply.add_number(int.from_bytes(bytes(self._blob[index : index + 3]), "little"))
        else:
            blob, self._blob, self._filled = self._blob, b"", 0
            self._blob = self._with_blob(request, reply, blob)

    def _with_blob(self, request: "Frame", reply: "Frame", blob: "Bytes") -> "Bytes":
        """Use the blob that has come, and return the one that the host may read or fill."""
        kind = request.kind
        result: Bytes = b""
        if kind == _BEGIN:
            if request.number(0) > _BLOB_LIMIT:
                raise MemoryError
            if request.number(1):
                self.model = self._reader = None
            gc.collect()
            result = bytearray(request.number(0))
        elif kind == _SET_MODEL:
            self.model = self._reader = None
            self.model = Perceptron.from_bytes(blob, request.text() or None)
            reply.add_symbols(self.model.kernel.encode())
        elif kind == _SET_COLUMNS:
            self._set_columns(RowReader(blob))
        elif kind == _GET_MODEL:
            result = self._model().to_bytes()
        elif kind == _GET_WORDS:
            result = bytes(self._model().words)
        elif kind == _GET_FEATURES:
            window = self._model().window
            result = bytes(window.features) if window else b""
        elif kind in (_GET_STORED, _STORE):
            from qceptron_device import storage

            if kind == _STORE:
                reply.add_symbols(storage.replace(blob).encode())
            else:
                result = storage.failure() if request.size else storage.read() or b""
        elif kind == _BENCH:
            from qceptron_device import bench

            reply.add_number(bench.measure(self._model(), request.number(0), request.number(1)))
        elif kind == _CHECK_WRAPPER:
            from qceptron_device import wrapper_checks

            self.model = self._reader = None
            step, fault = wrapper_checks.run(request.number(0), request.text(4) or None)
            reply.add_number(step)
            reply.add_symbols(fault.encode()[:48])
        elif kind == _SELF_TESTS:
            from qceptron_device import selfcheck

            result = selfcheck.verdicts().encode()
        else:
            raise ValueError("unknown request %d" % kind)
        if _GET_MODEL <= kind <= _GET_STORED or kind >= _SELF_TESTS:
            reply.add_number(len(result))
        return result

    def _model(self) -> Perceptron:
        if not self.model:
            raise ValueError("no model is loaded")
        return self.model

    def _write(self, request: "Frame") -> None:
        blob = self._blob
        if not isinstance(blob, bytearray):
            raise ValueError("nothing was begun")
        for index in range(request.size >> 2):
            number = request.number(index)
            for _ in range(min(3, len(blob) - self._filled)):
                blob[self._filled] = number & 255
                self._filled += 1
                number >>= 8

    def _set_columns(self, reader: RowReader) -> None:
        model = self._model()
        inputs = len(model.features)
        if len(reader.row) != inputs + len(model.targets) and not model.window:
            raise ValueError("the columns do not fit the model")
        self._sample, self._targets = reader.row[:inputs], reader.row[inputs:]
        self._parts = bytearray()
        self._reader = reader

    def _take_rows(self, request: "Frame", reply: "Frame") -> None:
        reader = self._reader
        if not reader:
            raise ValueError("no columns are set")
        source: Frame | bytearray = request
        size = request.size
        if self._parts or request.kind == _PART:
            source, self._parts = self._parts, bytearray()
            source.extend(request.symbols())
            size = len(source)
            if request.kind == _PART and size < reader.size:
                self._parts = source
                return
        count = size // reader.size
        if size % reader.size or count > _ROWS_PER_FRAME or request.kind == _PART:
            raise ValueError("the frame does not hold whole rows")
        model, targets = self._model(), self._targets
        for index in range(count):
            reader.read(source, index * reader.size)
            try:
                if request.kind == _PUSH:
                    from qceptron_device.pushing import push

                    answer, checksum = push(model, reader.row)
                else:
                    answer = fold(call(model, request.kind, self._sample, targets))
                    checksum = model.checksum()
            except MemoryError:
                raise
            except Exception as error:  # every row is valid, so this is a fault of the core
                self._blob = repr(error).encode()
                answer, checksum = len(self._blob), _RAISED
            reply.add_number(answer)
            reply.add_number(checksum)


def call(model: Perceptron, kind: int, x: "Words", targets: "Words") -> "Any":
    """Do with a row what its kind of frame asks. Returns the answer, from before any update."""
    if kind == _PREDICT:
        return model.predict(x)
    if kind == _NOVELTY:
        return model.novelty(x)
    if kind == _TEACH:
        model.teach(x, targets[0])
    else:
        model.learn(x, targets if len(targets) > 1 else targets[0])
    return model.latest_answer()


def fold(answer: "Any") -> int:
    """28 bits that change with any one target of an answer."""
    if isinstance(answer, int):
        return answer & 0xFFFFFFF
    total = 0
    for value in answer:
        total = (total * 31 + value % _PRIME) % _PRIME
    return total
