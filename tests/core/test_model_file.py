"""The model file and the checksum, as docs/reference/formats.md defines them."""

import struct

import pytest

from on_board.streams import sized, wrapped
from qceptron_core import Perceptron
from qceptron_core.files import envelope
from support.interpreters import run_on
from support.released import RECORDS, RELEASED

NAMED = Perceptron.from_bytes((RELEASED / "1-named.qcp").read_bytes()).to_bytes()
REQUIRED = [b"rule", b"activation", b"shape", b"features", b"targets", b"classes", b"state"]


def parts_of(data):
    return [bytes(part) for part in envelope.split(envelope.verify(data)[1], 128)]


def sections_of(data):
    parts = parts_of(data)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def file_of(pairs):
    return wrapped(2, sized(part for pair in pairs for part in pair))


def test_sections_may_come_in_any_order():
    pairs = list(sections_of(NAMED).items())
    for order in (pairs[::-1], sorted(pairs)):
        assert Perceptron.from_bytes(file_of(order)).to_bytes() == NAMED


def test_an_empty_section_is_left_out():
    assert list(sections_of(Perceptron(2).to_bytes())) == REQUIRED
    assert b"classes" not in sections_of(Perceptron(2, rule="lms").to_bytes())


@pytest.mark.parametrize("tag", ["mask", "units", "memory"])
def test_an_optional_section_may_be_absent(tag):
    model = Perceptron(2, 3, mask=[[1, 0], [1, 1], [0, 1]])
    model.units = struct.pack("<4d", 0.1, 0, 1, 0)
    model.teach([300, -5], 2)
    sections = sections_of(model.to_bytes())
    del sections[tag.encode()]
    loaded = Perceptron.from_bytes(file_of(sections.items()))
    assert not getattr(loaded, tag) and sections_of(loaded.to_bytes()) == sections


@pytest.mark.parametrize("tag", REQUIRED)
def test_a_required_section_may_not_be_absent(tag):
    with pytest.raises(ValueError, match="damaged"):
        Perceptron.from_bytes(
            file_of(pair for pair in sections_of(NAMED).items() if pair[0] != tag)
        )


@pytest.mark.parametrize(
    ("tag", "kind"), [(b"later", "section"), (b"rule", "rule"), (b"activation", "activation")]
)
def test_what_a_later_release_adds_asks_for_an_upgrade(tag, kind):
    with pytest.raises(ValueError, match=f"unknown {kind} 'later': upgrade qceptron"):
        Perceptron.from_bytes(file_of((sections_of(NAMED) | {tag: b"later"}).items()))


def test_a_repeated_section_or_a_lone_tag_is_refused():
    pairs = list(sections_of(NAMED).items())
    for pair in pairs:
        with pytest.raises(ValueError, match="repeated"):
            Perceptron.from_bytes(file_of([*pairs, pair]))
    with pytest.raises(ValueError, match="damaged"):
        Perceptron.from_bytes(file_of([*pairs, (b"mask",)]))


@pytest.mark.parametrize("file", ["1-named.qcp", "1-margin.qcp", "1-tanh.qcp"])
def test_format_1_with_a_section_lost_or_of_the_wrong_size_is_refused(file):
    parts = parts_of((RELEASED / file).read_bytes())
    for at, part in enumerate(parts):
        for instead in ([], [part, part], [part + b"\0"], [part + bytes(20)], [part[:-4]]):
            if instead != [part]:
                body = sized([*parts[:at], *instead, *parts[at + 1 :]])
                with pytest.raises(ValueError, match="damaged"):
                    Perceptron.from_bytes(wrapped(1, body))


@pytest.mark.parametrize("interpreter", ["cpython", "wasm"])
def test_fuzzed_format_1_with_a_good_crc_is_refused_or_safe(interpreter):
    files = [(RELEASED / file).read_bytes() for file in RECORDS]
    script = f"import core_checks; print(core_checks.count_safe_fuzzed({files!r}, 12))"
    assert 20 < int(run_on(interpreter, script)) < 11 * len(files)


def test_the_checksum_covers_every_word_of_the_scaling():
    model = Perceptron(2, rule="lms")
    table, seen = model.span("table"), {model.checksum()}
    for index in range(len(table)):
        table[index] ^= 1
        seen.add(model.checksum())
        table[index] ^= 1
    assert len(seen) == 1 + len(table) == 16


@pytest.mark.parametrize("file", RECORDS)
def test_the_checksum_follows_from_the_file_and_the_latest_sample(file):
    def hashed(words):
        return sum(word * 31**place for place, word in enumerate(words[::-1])) % (2**24 - 3)

    def words_of(section):
        return list(struct.unpack(f"<{len(section) // 4}i", section))

    model = Perceptron.from_bytes((RELEASED / file).read_bytes())
    row, inputs = RECORDS[file]["rows"][0], len(model.features)
    model.learn(row[:inputs], row[inputs:] if len(model.targets) > 1 else row[inputs])
    sections = sections_of(model.to_bytes())
    checked = [*words_of(sections[b"state"]), *model.span("inputs"), *model.scores]
    assert model.checksum() == hashed(checked) ^ hashed(words_of(sections.get(b"memory", b"")))
