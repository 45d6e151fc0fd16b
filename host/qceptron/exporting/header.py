"""Writes a C header from the templates and the translated core."""

import re
from typing import Any

from qceptron.exporting import image, self_test
from qceptron.exporting.facts import facts_of
from qceptron.exporting.places import translated
from qceptron.exporting.templating import environment, template_text, wrapped
from qceptron.model.files import load_model
from qceptron.output_files import PathLike
from qceptron.translate.c import BIG_OPERATORS, OPERATORS, Place
from qceptron_core import UNSURE, Perceptron, layout
from qceptron_core.files import crc, symbols
from qceptron_core.signals.state import RANGE_SPAN, RANGE_WORDS
from qceptron_core.teaching import refitting
from qceptron_core.teaching.preparing import logit_of
from qceptron_device import protocol

_OWN = "This model's sizes and number format. None is a setting to tune."
_COMMON = "The places of words in the header and the tables, and the arithmetic's constants."
_OWN_PREFIXES = (
    "BIAS_", "COLUMNS", "CURVES_", "DECIDING_", "HIDDEN_", "LESSON_", "NETWORK_", "OUTPUT_",
    "RIGHT_", "TARGET_SCALER_", "WINDOW_",
)  # fmt: skip
# What an agent calls its chip, by the first of these macros that is defined.
_CHIPS = {
    "PICO_RP2350": "rp2350", "ARDUINO_ARCH_RP2040": "rp2040", "PICO_RP2040": "rp2040",
    "ARDUINO_ARCH_RENESAS_UNO": "ra4m1", "__ARM_ARCH_6M__": "cortex-m0",
    "__ARM_ARCH_7M__": "cortex-m3", "__ARM_ARCH_7EM__": "cortex-m4/m7",
    "__ARM_ARCH_8M_MAIN__": "cortex-m33", "__XTENSA__": "xtensa", "__riscv": "risc-v",
    "__x86_64__": "x86_64", "__aarch64__": "aarch64",
}  # fmt: skip
_LATEST = ("inputs", "targets", "scores")


def header_text(
    source: Perceptron | PathLike, name: str, teach: bool = False, agent: bool = False
) -> str:
    """With `teach`, the model must be `teachable`."""
    model = load_model(source)
    variables = _variables_of(model, teach, agent)
    program = variables["program"]
    text = environment().get_template("header.h").render(variables)
    values = _constants_of(model) | program.constants
    used = {key: values[key] for key in sorted(re.findall(r"\bQC_(\w+)", text)) if key in values}
    listed = wrapped([f"QC_{key}" for key in used], 4)
    tables = [word for place in program.tables.values() for word in place.items]
    used["RIGHT_HASH"] = self_test.right_hash(model, [*used.values(), *tables], teach)
    used.pop("UNSURE", None)  # names.h has it
    return _named(text.replace("@DEFINES@", _defines(used)).replace("@CONSTANTS@", listed), name)


def _constants_of(model: Perceptron) -> dict[str, int]:
    """Those that the templates use."""
    names = vars(layout) | vars(symbols) | vars(crc) | vars(refitting)
    names |= {f"LINK_{name}": number for name, number in vars(protocol).items()}
    values = {name: n for name, n in names.items() if name.isupper() and isinstance(n, int)}
    values |= {"COLUMNS": len(model.span("clips")), "BIAS_INPUT": model.span("inputs")[0]}
    values |= {
        "LESSON_LOGIT": logit_of(model),
        "RANGE_WORDS": RANGE_WORDS,
        "RANGE_SPAN": RANGE_SPAN,
    }
    return values | self_test.CONSTANTS | {"UNSURE": UNSURE}


def _defines(values: dict[str, int]) -> str:
    groups: dict[str, list[str]] = {_OWN: [], _COMMON: []}
    for key, number in values.items():
        text = str(number) if number >= 0 else f"({number})"
        groups[_OWN if key.startswith(_OWN_PREFIXES) else _COMMON].append(
            f"#define QC_{key} {text}"
        )
    return "\n\n".join("\n".join([f"/* {title} */", *lines]) for title, lines in groups.items())


def program_text(model: Perceptron, name: str, **more: Any) -> str:
    """The program through which `--device c` runs a header."""
    return _named(environment().get_template("program.c").render(facts_of(model) | more), name)


def _variables_of(model: Perceptron, teach: bool, agent: bool) -> dict[str, Any]:
    own = OPERATORS + "".join(
        str(template_text(name)) for name in ("names.h", "calls.h", "agent.h")
    )
    macros = [*re.findall(r"#define QC_(\w+)", own), "H_INCLUDED", "RIGHT_HASH"]
    program, roots = translated(model, dict.fromkeys(macros) | _constants_of(model), teach, agent)
    members = [place for place in program.places if place.owner == "m"]
    inputs = next(at for at, place in enumerate(members) if place.name == "inputs")
    after = [place for place in members[inputs:] if place.name not in _LATEST]
    facts = facts_of(model)
    return (
        facts
        | {
            "identity": facts["identity"] ^ teach,
            "operators": OPERATORS + f"\n{BIG_OPERATORS}" * ("refit" in roots),
            "program": program,
            "roots": roots,
            "call": lambda name, *numbers: program.call(roots[name], *numbers),
            "checked": [
                place
                for place in program.places
                if place in members[:inputs] or place.name in ("scaling", "knots", *_LATEST)
            ],
            "stored": members[:inputs] + [place for place in after if any(place.items)],
            "rescales": any(place.name == "scaling" for place in members),
            "settings": model.settings,
            "spare_bits": model.network.spare_bits,
            "pieces": (),
        }
        | (_agent_variables(model, program.places) if agent else {})
    )


def _agent_variables(model: Perceptron, places: list[Place]) -> dict[str, Any]:
    pieces, window = image.pieces_of(model, places), model.window
    pushed = 2 + max(protocol.PUSHED_WORDS, window.axis_count) if window else 0
    return {
        "pieces": pieces,
        "file_size": sum(
            len(p if isinstance(p, bytes) else bytes(p[0].items[p[1] :])) for p in pieces
        ),
        "row_width": max(model.network.width, pushed),
        "chips": _CHIPS.items(),
    }


def _named(text: str, name: str) -> str:
    return re.sub(
        r"\b(qc|QC)_", lambda found: (name if found[1] == "qc" else name.upper()) + "_", text
    )
