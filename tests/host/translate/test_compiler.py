"""Random programs give the same results in Python, viper, Thumb code, C and JavaScript."""

import importlib.util
import json
import shutil
import subprocess
import sys
import textwrap
from array import array
from types import SimpleNamespace

import pytest

import c_targets
from qceptron.translate.bundle import compiled
from qceptron.translate.c import OPERATORS, Place, Program
from qceptron.translate.javascript import javascript_of, record_of
from qceptron.translate.python import PlainModule, name_of
from qceptron.translate.reader import Reader
from qceptron.translate.source import slots_of
from qceptron.translate.thumb import Thumb
from qceptron.translate.tree import INT, Node
from qceptron.translate.viper import Viper
from qceptron.translate.viper_module import OPENING, ViperModule
from support import random_programs
from support.interpreters import UNIX, needs, run_on, run_on_cortex_m3
from support.microbit import Mirror

SEEDS = range(30)
GIVEN = (-70001, 3, 1234)
# Each result, and a sum that any wrong item changes.
RESULTS = f"""
def results(main, state):
    found = [main(state, given) for given in {GIVEN}]
    items = list(state.left) + list(state.right) + list(state.flags)
    return found + [sum(item % 9973 * at for at, item in enumerate(items, 1))]
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("programs") / "random_module.py"
    programs = "".join(map(random_programs.program, SEEDS))
    path.write_text(random_programs.HEAD + programs + random_programs.MAKE + RESULTS)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    loaded = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def main_of(module, seed):
    return getattr(module, f"main_{seed}")


def in_python(module, seeds=SEEDS):
    return [n for seed in seeds for n in module.results(main_of(module, seed), module.make(seed))]


def records_in_viper(module):
    lines = ["from array import array", "from qceptron_core import Record"]
    for record in (module.Inner, module.State):
        lines.append(f"class {record.__name__}(Record): FIELDS = {tuple(slots_of(record))}")
    return "\n".join([*lines, random_programs.MAKE, RESULTS])


def viper_of(module, seed, is_wide):
    """Some call a helper and some have it in line, and their loops are of each kind."""
    pure = getattr(module, f"pure_{seed}")
    viper = Viper(is_wide, {pure: "pure"} if seed % 2 else {}, (0, 1, 4)[seed % 3])
    inner = viper.function(Reader().read(pure), "pure", "inner")
    main = viper.function(Reader().read(main_of(module, seed)), "main")
    return f"import micropython\nfrom array import array\nTABLE = {module.TABLE}\n{inner}{main}"


@pytest.mark.parametrize("interpreter", UNIX)
def test_viper_on_the_unix_port(module, interpreter):
    runs = (
        f"{viper_of(module, seed, sys.maxsize > 2**32)}print(*results(main, make({seed})))"
        for seed in SEEDS
    )
    printed = run_on(interpreter, records_in_viper(module), *runs)
    assert list(map(int, printed.split())) == in_python(module)


@pytest.mark.parametrize("architecture", ["armv6m", "armv7m"])
def test_viper_on_a_cortex_m3(module, architecture):
    files = {
        f"p{seed}.mpy": compiled(viper_of(module, seed, False), "p", architecture) for seed in SEEDS
    }
    line = "import p{0} as p; print(*results(p.main, make({0}))); del sys.modules['p{0}']"
    printed = run_on_cortex_m3(records_in_viper(module), *map(line.format, SEEDS), files=files)
    assert list(map(int, printed.split())) == in_python(module)


def known_program(module, seed):
    """As a single file has it: a statement that calls `main`, and where its buffers lie."""
    state = module.make(seed)
    state.flags = array("i", list(state.flags))
    places = [Place("s", name, getattr(state, name)) for name in ("left", "right", "flags")]
    main = Reader().read(main_of(module, seed), state)
    call = Node("call", (main.parameters[0], Node("register", (), "given", INT)), main, INT)
    return {"main": Node("return", (call,))}, Program([], places, {}, {}, {}).place_of, places


def module_text(code, places, head, buffer_of):
    tables = [place for place in code.places_under("main") if not place.owner]
    lines = [f"{name_of(place)} = {buffer_of(place)}" for place in places + tables]
    lines += [*code.definitions("main"), head, textwrap.indent(code.body("main"), "    ")]
    state = "class state: left, right, flags = _left, _right, _flags"
    return "\n".join([*lines, state, RESULTS, "print(*results(main, state))"])


def test_plain_python(module):
    texts = []
    for seed in SEEDS:
        roots, place_of, places = known_program(module, seed)
        code, head = PlainModule(roots, place_of, ()), "def main(_, given):"
        texts.append(module_text(code, places, head, lambda place: list(place.items)))
    assert list(map(int, run_on(UNIX[0], *texts).split())) == in_python(module)


def viper_module_of(module, seed):
    """Some have their loops unrolled."""
    roots, place_of, places = known_program(module, seed)
    code = ViperModule(roots, place_of, (), places, {"main": 300} if seed % 2 else {}, ())
    head = "@micropython.viper\ndef main(_, given: int) -> int:\n    " + "\n    ".join(OPENING)
    start = f"""from array import array
from uctypes import addressof
_words = memoryview(array("i", [32] + [0] * {code.length}))
_QUARTER = addressof(_words) >> 2
def placed(start, items):
    _words[start : start + len(items)] = array("i", items)
    return _words[start : start + len(items)]
"""
    placed = "placed({}, {})".format
    return start + module_text(
        code, places, head, lambda place: placed(code.starts[place.name], list(place.items))
    )


def test_the_viper_of_a_single_file(module):
    printed = run_on(UNIX[0], *(viper_module_of(module, seed) for seed in SEEDS[:8]))
    assert list(map(int, printed.split())) == in_python(module, SEEDS[:8])


def test_javascript(module):
    needs(shutil.which("node"), "Node")
    scripts, found = [], []
    for seed in SEEDS:
        state, code = (
            module.make(seed),
            javascript_of({"main": Reader().read(main_of(module, seed))}),
        )
        scripts.append(f"""{{
            const words = Int32Array.from({list(state.left)}), code = {code};
            const state = {record_of(state, state.left)};
            const results = {list(GIVEN)}.map((given) => Number(code.main(state, given)));
            const buffers = [state.left, state.right, state.flags].map((items) => [...items]);
            console.log(JSON.stringify([results, ...buffers]));
        }}""")
    script = "'use strict';" + "".join(scripts)
    printed = subprocess.check_output(["node"], input=script, text=True, timeout=60)
    for results, left, right, flags in map(json.loads, printed.splitlines()):
        state = SimpleNamespace(left=left, right=right, flags=flags)
        found += module.results(lambda _, n, results=results: results[GIVEN.index(n)], state)
    assert found == in_python(module)


def thumb_of(module, architecture):
    mains = {seed: main_of(module, seed) for seed in SEEDS}
    return Thumb(architecture, Reader()).assembly("run", mains, by_quarters=SEEDS)


def test_thumb_on_a_cortex_m0(module):
    mirror, states, found = Mirror(), [module.make(seed) for seed in SEEDS], []
    code, places = mirror.code(thumb_of(module, "armv6m")), list(map(mirror.address, states))
    with mirror.booted() as board:
        for seed, state, place in zip(SEEDS, states, places, strict=True):
            said = board.run(f"for n in {GIVEN}: print(run({seed}, {place >> 2}, n, {code}))")
            for words in (state.left, state.right):
                words[:] = array("i", board.words(words))
            state.flags[:] = array("i", board.words(memoryview(state.flags).cast("i"))).tobytes()
            results = map(int, said.split())
            found += module.results(lambda *_, results=results: next(results), state)
    assert found == in_python(module)


def test_thumb_on_a_cortex_m3(module):
    files = {"p.mpy": compiled(thumb_of(module, "armv7m"), "p", "armv7m")}
    line = "print(*results(lambda state, n: p.run({0}, state.address, n), make({0})))"
    scripts = ("import p", records_in_viper(module), *map(line.format, SEEDS))
    assert list(map(int, run_on_cortex_m3(*scripts, files=files).split())) == in_python(module)


def c_of(module, seed):
    """Its definitions, and the statements that say its results."""
    reader, state = Reader(), module.make(seed)
    kinds = {"left": "int32_t", "right": "int32_t", "flags": "uint8_t"}
    places = [Place("s", name, getattr(state, name), type=kind) for name, kind in kinds.items()]
    main = reader.read(main_of(module, seed), state)
    program = Program([main], places, {"s": "state_t"}, reader.labels, {})
    defines = "".join(f"#define QC_{name} ({n})\n" for name, n in program.constants.items())
    undone = "".join(f"#undef QC_{name}\n" for name in program.constants)
    calls = "".join(f"say({program.call(main, str(given))});" for given in GIVEN)
    return defines + program.text + undone, f"begin({seed}); {calls} say(total());\n"


C_HEAD = """#include <stdint.h>
#include "chip.h"
{operators}
typedef struct {{ int32_t left[64], right[64]; uint8_t flags[48]; }} state_t;
static state_t state, *s = &state;
static const int32_t qc_table[] QC_IN_FLASH = {{{table}}};
static void begin(int32_t seed) {{
    for (int32_t at = 0; at < 64; at++) {{
        s->left[at] = (at * at * 577 + seed) % 200001 - 100000;
        s->right[at] = (at * at * 1291 + seed) % 200001 - 100000;
        if (at < 48) s->flags[at] = (uint8_t)at;
    }}
}}
static int32_t total(void) {{
    int32_t sum = 0;
    for (int at = 0; at < 176; at++) {{
        int32_t item = at < 64 ? s->left[at] : at < 128 ? s->right[at - 64] : s->flags[at - 128];
        sum += qc_modulo(item, 9973) * (at + 1);
    }}
    return sum;
}}
"""


@pytest.mark.parametrize(
    ("target", "at_once"), [(c_targets.HOST, 30), (c_targets.AVR, 3)], ids=["sanitizers", "avr"]
)
def test_c(module, chips, tmp_path, target, at_once):
    """Compilers warn of the nonsense in random code, so the real headers are the test of that."""
    head = C_HEAD.format(operators=OPERATORS, table=", ".join(map(str, module.TABLE)))
    for first in range(0, len(SEEDS), at_once):
        seeds = SEEDS[first : first + at_once]
        definitions, calls = map("".join, zip(*(c_of(module, s) for s in seeds), strict=True))
        source = tmp_path / "random.c"
        source.write_text(f"{head}{definitions}int main(void) {{\n{calls}return finish();\n}}\n")
        assert target.run(source, "-w") == in_python(module, seeds), seeds
