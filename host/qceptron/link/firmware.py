"""Firmware that has an exported header's agent. Its model is built in, and is only lent to us."""

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from qceptron.array_types import Words
from qceptron.errors import DeviceError, InputError, refused_as
from qceptron.exporting import image
from qceptron.exporting.teachable import keep_rows, teachable
from qceptron.link.connection import Connection, Identity
from qceptron.link.device import Device, RefusedError
from qceptron.link.packing import RowPacker
from qceptron.link.processes import C_DEVICE
from qceptron.model.files import load_model
from qceptron.output_files import PathLike
from qceptron_core import Perceptron, rehearsal
from qceptron_core.native.hatch import drop_lesson
from qceptron_device import protocol
from qceptron_device.commands import fold

# These change no answer.
_NOTES = ("", "ranking", "unit_names", "sample_rate")
_WORDING = {"state": "scaling", "extras": "settings", "shape": "size or number format"}


class OtherModelError(InputError):
    """The firmware was not exported from a model like this one."""


class Firmware(Device):
    is_fixed = True

    def __init__(self, connection: Connection, identity: Identity | None = None) -> None:
        super().__init__(connection, identity)
        connection.channel.most_ahead = 1  # a chip's UART may hold no more than a frame
        # The firmware's own model, which it gets back in the end.
        self._own: image.Sections = {}
        self._is_borrowed, self._other_hash = False, 0

    @property
    def teaches(self) -> bool:
        return "held" in self.persist(self._own_sections)

    def starting_from(self, given: Perceptron | PathLike | None) -> Perceptron:
        """Its own model, or the given one as the firmware would hold it.

        That has the spare classes and the memory of its export, and its alarm and confidence.
        """
        own = self._opened(self.persist(self.stored_model))
        model = own if given is None else load_model(given)
        if given is None or model.classes != own.classes[: len(model.classes) or None]:
            return model
        if self.teaches:
            model = teachable(model, own.classes[len(model.classes) :])
            keep_rows(model, rehearsal.capacity(own))
        elif model.features == own.features:
            model.profile = own.profile
        model.settings |= {name: own.settings[name] for name in ("logit", "persistence")}
        drop_lesson(model)
        return model

    def stored_model(self) -> bytes:
        return image.file_of(self._own_sections())

    def set_stored_model(self, kernel: str | None = None) -> tuple[bytes, str]:
        return self.stored_model(), self.set_model(self.stored_model())

    def set_model(self, data: bytes, kernel: str | None = None) -> str:
        """Raises OtherModelError if the two differ in anything that the firmware has built in."""
        model, own = self._opened(data), self._own_sections()
        self._given = sections = image.sections_of(model)
        # What only one of them has of these takes no part.
        wanted = {tag: sections.get(tag, b"") for tag in own | sections if tag not in _NOTES}
        wanted = {t: d for t, d in wanted.items() if t not in image.CHANGING or (d and t in own)}
        other = [tag for tag in wanted if len(wanted[tag]) != len(own.get(tag, b""))]
        if not other:
            self._is_borrowed = True
            calm = {"held": bytes(len(own["held"]))} if "held" in own else {}
            taken = self._lend(own | calm | wanted)
            other = [tag for tag in wanted if wanted[tag] != taken[tag]]
        if other:
            raise OtherModelError(
                f"{self.name} was exported from another model: they differ in their "
                f"{_WORDING.get(other[0], other[0])}. Leave the model out to use the firmware's "
                "own, or export this one and build the firmware again"
            )
        self._expect(model, taken)
        return C_DEVICE

    def _lend(self, sections: image.Sections) -> image.Sections:
        """Returns what it then holds. Each byte must be the one sent, or else one built in."""
        self._upload(sent := image.image_of(sections), drop_model=True)
        taken = self._sections(protocol.GET_MODEL)
        each = zip_longest(image.image_of(taken), sent, image.image_of(self._own))
        if any(byte not in others for byte, *others in each):
            raise DeviceError(f"{self.name} does not keep the model that it is sent")
        return taken

    def _opened(self, data: bytes) -> Perceptron:
        with refused_as(DeviceError, f"the model on {self.name}: "):
            return Perceptron.from_bytes(data)

    def _expect(self, model: Perceptron, taken: image.Sections) -> None:
        """Its checksum covers a memory and a profile only if it has lessons, and then always."""
        self._other_hash = model.checksum() ^ fold(model.span("checked"))
        for tag in ("memory", "profile") if "held" in taken else ():
            self._other_hash ^= fold(np.frombuffer(taken[tag], "<i4").tolist())

    def stream(self, kind: int, packer: RowPacker, rows: Words) -> Iterator[tuple[int, int]]:
        for answer, checksum in super().stream(kind, packer, rows):
            yield answer, checksum ^ self._other_hash * (kind != protocol.PUSH)

    def model_bytes(self) -> bytes:
        """The model that it was given, as it has changed it."""
        now, given = self._sections(protocol.GET_MODEL), self._given
        changed = {
            tag: now[tag] for tag in ("state", "memory", "profile") if tag in given and tag in now
        }
        held = {"held": now["held"]} if "held" in now and "memory" in given else {}
        return Perceptron.from_bytes(image.file_of(given | changed | held)).to_bytes()

    def words(self) -> bytes:
        """Only those that the checksum covers, as C keeps no others."""
        return self._sections(protocol.GET_MODEL)["state"] + super().words()

    def save_failure(self) -> None:
        """Saving is the firmware's own business."""

    def finish(self) -> None:
        """Give it back its model, and let its program go on."""

        def give_back() -> None:
            if self._is_borrowed:
                self._lend(self._own)
                self._ask(protocol.STORE)
            self._ask(protocol.QUIT)

        try:
            self.abandon_stream()
            self.persist(give_back)
        except DeviceError:
            self.connection.notify(f"Could not give {self.name} back to its program: reset it.")

    def _own_sections(self) -> image.Sections:
        try:
            self._own = self._own or self._sections(protocol.GET_STORED)
        except RefusedError:
            raise DeviceError(
                f"{self.name} still has the model of a run that was cut off: reset the board"
            ) from None
        return self._own

    def _sections(self, kind: int) -> image.Sections:
        with refused_as(DeviceError, f"the model on {self.name}: "):
            return image.sections_in(self._download(kind))
