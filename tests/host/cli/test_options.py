"""What follows from an option's one declaration."""

import re

import pytest

import qceptron
from qceptron.cli import app, run
from qceptron.data.option import Heading
from qceptron.learning.options import OPTIONS
from qceptron_core.building.settings import SHAPE
from qceptron_core.rules.table import RULES
from support.commands import ROOM

COMMANDS = [command.callback.__name__ for command in app.registered_commands]


@pytest.fixture
def help_of(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def printed(command):
        assert run([command, "--help"]) == 0
        return capsys.readouterr().out

    return printed


def flags_in(text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_is_in_short_sections_with_the_common_options_first(command, help_of):
    text = help_of(command)
    assert text.isascii() and max(map(len, text.splitlines())) <= 80
    parts = re.split(r"^(\w.*):$", text, flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], map(flags_in, parts[2::2]), strict=True))
    headings = [title for title in sections if title != "Arguments"]
    assert headings[0] == Heading.COMMON
    assert headings == [heading for heading in Heading if heading in sections]
    assert max(map(len, sections.values())) <= 10
    for known in OPTIONS.values():
        assert known.flag in sections.get(known.heading, []) or not known.goes_with(command)


def test_options_name_only_commands_that_exist():
    for known in OPTIONS.values():
        assert {*known.commands.split(), *known.also.split()} <= set(COMMANDS)


def test_help_gives_the_rules_and_ranges_of_the_core(help_of):
    text = " ".join(help_of("train").split())
    assert ", ".join(RULES) in text
    for name, low, high in SHAPE:
        if name in OPTIONS and OPTIONS[name].kind is int:
            assert f"From {low} to {high}." in text


@pytest.mark.parametrize("command", ["check", "sweep", "demo"])
def test_the_library_refuses_what_the_command_line_does(command, help_of):
    offered = flags_in(help_of(command))
    for name, known in OPTIONS.items():
        if known.flag not in offered:
            with pytest.raises(qceptron.InputError, match=f"{command} takes no"):
                getattr(qceptron, command)(ROOM, **{name: "1"})


@pytest.mark.parametrize("call", [qceptron.train, qceptron.compare, qceptron.check])
def test_a_misspelt_keyword_is_bad_input(call):
    with pytest.raises(qceptron.InputError, match="no keyword 'epoch'"):
        call(ROOM, epoch=3)


@pytest.mark.parametrize(
    "given", ["--init 1,x", "--range light=1", "--range light=1:2:3", "--connect room"]
)
def test_text_of_the_wrong_form_is_told_the_right_one(given, capsys):
    flag, text = given.split()
    assert run(["train", str(ROOM), flag, text]) == 2
    assert re.search(f"{flag} takes [A-Z].*{text}", capsys.readouterr().err)
