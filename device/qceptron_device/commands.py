"""What the agent does for each kind of frame. Bad requests raise ValueError."""

from qceptron_core import Perceptron
from qceptron_core.files.frames import Frame, RowReader
from qceptron_core.hints import Any, Bytes, Words
from qceptron_core.integers import mix
from qceptron_core.runtime import make_room
from qceptron_device import bench, firmware, protocol, pushing, selfcheck, storage, wrapper_checks

# Above the largest model that the core accepts.
_BLOB_LIMIT = 4194304


class Commands:
    """Anything longer than a frame, in either direction, passes through `blob`."""

    def __init__(self) -> None:
        self.model: Perceptron | None = None
        self._blob: Bytes = b""
        self._filled = 0
        self._reader: RowReader | None = None

    def run(self, request: Frame, reply: Frame) -> None:
        kind = request.kind
        if protocol.LEARN <= kind <= protocol.PART or kind in (
            protocol.TEACH,
            protocol.PUSH,
            protocol.NOVELTY,
            protocol.JUDGE,
        ):
            self._take_rows(request, reply)
        elif kind == protocol.WRITE:
            self._write(request)
        elif kind == protocol.READ:
            start = request.number(0)
            for index in range(start, min(start + protocol.BYTES_PER_FRAME, len(self._blob)), 3):
                reply.add_number(int.from_bytes(bytes(self._blob[index : index + 3]), "little"))
        else:
            blob, self._blob, self._filled = self._blob, b"", 0
            self._blob = self._with_blob(request, reply, blob)

    def _with_blob(self, request: Frame, reply: Frame, blob: Bytes) -> Bytes:
        """Use the blob that has come, and return the one that the host may read or fill."""
        kind = request.kind
        result: Bytes = b""
        if kind == protocol.BEGIN:
            if request.number(0) > _BLOB_LIMIT:
                raise MemoryError
            if request.number(1):
                self.model = self._reader = None
            make_room()
            result = bytearray(request.number(0))
        elif kind == protocol.SET_MODEL:
            self.model = self._reader = None
            self.model = Perceptron.from_bytes(blob, request.text() or None)
            reply.add_symbols(self.model.kernel.encode())
        elif kind == protocol.SET_COLUMNS:
            self._set_columns(RowReader(blob))
        elif kind == protocol.GET_MODEL:
            result = self._model().to_bytes()
        elif kind == protocol.GET_WORDS:
            result = bytes(self._model().words)
        elif kind == protocol.GET_FEATURES:
            window = self._model().window
            result = bytes(window.features) if window else b""
        elif kind in (protocol.GET_STORED, protocol.STORE):
            if kind == protocol.STORE:
                reply.add_symbols(storage.replace(blob).encode())
            else:
                result = storage.failure() if request.size else storage.read() or b""
        elif kind == protocol.BENCH:
            reply.add_number(bench.measure(self._model(), request.number(0), request.number(1)))
        elif kind == protocol.CHECK_WRAPPER:
            self.model = self._reader = None
            step, fault = wrapper_checks.run(request.number(0), request.text(4) or None)
            reply.add_number(step)
            reply.add_symbols(fault.encode()[:48])
        elif kind == protocol.SELF_TESTS:
            result = selfcheck.verdicts().encode()
        else:
            raise ValueError("unknown request %d" % kind)
        if protocol.GET_MODEL <= kind <= protocol.GET_STORED or kind >= protocol.SELF_TESTS:
            reply.add_number(len(result))
        return result

    def _model(self) -> Perceptron:
        if not self.model:
            raise ValueError("no model is loaded")
        return self.model

    def _write(self, request: Frame) -> None:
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

    def _take_rows(self, request: Frame, reply: Frame) -> None:
        reader = self._reader
        if not reader:
            raise ValueError("no columns are set")
        source: Frame | bytearray = request
        size = request.size
        if self._parts or request.kind == protocol.PART:
            source, self._parts = self._parts, bytearray()
            source.extend(request.symbols())
            size = len(source)
            if request.kind == protocol.PART and size < reader.size:
                self._parts = source
                return
        count = size // reader.size
        if size % reader.size or count > protocol.ROWS_PER_FRAME or request.kind == protocol.PART:
            raise ValueError("the frame does not hold whole rows")
        model, targets = self._model(), self._targets
        for index in range(count):
            reader.read(source, index * reader.size)
            try:
                if request.kind == protocol.PUSH:
                    answer, checksum = pushing.push(model, reader.row)
                else:
                    answer = fold(call(model, request.kind, self._sample, targets))
                    checksum = model.checksum()
            except MemoryError:
                raise
            except Exception as error:  # every row is valid, so this is a fault of the core
                if firmware.is_out_of_stack(error):
                    raise
                self._blob = repr(error).encode()
                answer, checksum = len(self._blob), protocol.RAISED
            reply.add_number(answer)
            reply.add_number(checksum)


def call(model: Perceptron, kind: int, x: Words, targets: Words) -> Any:
    """Do with a row what its kind of frame asks. Returns the answer, from before any update."""
    if kind == protocol.PREDICT:
        return model.predict(x)
    if kind == protocol.NOVELTY:
        return model.novelty(x)
    if kind == protocol.JUDGE:
        model.predict(x)
        return (model.confidence() << 11) | (model.blame(x) << 1) | model.alarm(x)
    if kind == protocol.TEACH:
        model.teach(x, targets[0])
    else:
        model.learn(x, targets if len(targets) > 1 else targets[0])
    return model.latest_answer()


def fold(answer: Any) -> int:
    """28 bits that change with any one target of an answer."""
    if isinstance(answer, int):
        return answer & 0xFFFFFFF
    total = 0
    for value in answer:
        total = mix(total, value)
    return total
