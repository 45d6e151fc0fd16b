"""The findings of `check` and `sweep` in plain words, for the terminal and the report alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from qceptron.analysis.checking import Check
from qceptron.analysis.fitting import CURVE_TOLERANCE, LINEAR_TOLERANCE, Fit
from qceptron.analysis.separation import Separation, Witness
from qceptron.analysis.sweeping import Sweep, Trial, is_kept
from qceptron.data.phrases import counted, in_full, listed, listed_rows, quoted
from qceptron.learning.new_model import OUTPUT_RANGES
from qceptron.model.scores import Score

_ROWS_SHOWN = 12
_WEIGHTS_SHOWN = 200


@dataclass(frozen=True)
class Section:
    """Sentences, and then any table, whose first row is its heading."""

    lines: Sequence[str]
    table: Sequence[Sequence[object]] = ()
    title: str = ""

    @property
    def is_wide(self) -> bool:
        """A list with a title of its own leads a page."""
        columns = len(self.table[0]) if self.table else 0
        return columns > 4 or (bool(self.title) and columns != 2)


def through_origin(bias: bool) -> str:
    return "" if bias else " through the origin"


def check_verdict(result: Check) -> str:
    rows = f"all {len(result.data):,} rows" if len(result.data) > 1 else "the only row"
    model = "simple perceptron" + ("" if result.bias else " without a bias")
    if result.fits:
        if result.solvable:
            return f"Solvable: a {model} can hit the target in {rows}."
        return f"Not solvable: no {result.fits[0].activation} {model} hits the target in {rows}."
    if result.separable is None:
        return (
            "Undecided: the problem is too large to settle exactly. Leave out columns with --drop."
        )
    if result.separable:
        return f"Separable: a {model} can classify {rows} correctly."
    return f"Not separable: no {model} classifies {rows} correctly, however it is trained."


def check_sections(result: Check) -> list[Section]:
    sections = [section for fit in result.fits for section in _fit(result, fit)]
    if result.other_fits:
        rows = [
            (fit.target, fit.activation, _yes(fit.solvable), f"{fit.rmse:.4g}")
            for fit in result.other_fits
        ]
        heading = ("Target", "activation", "solvable", "least RMSE")
        sections.append(Section(["With another --activation:"], [heading, *rows]))
    for one in result.separations:
        if len(result.separations) > 1:
            sections.append(
                Section([f"Target {quoted(one.name)}: separable: {_yes(one.separable)}."])
            )
        if one.separable:
            sections += [Section(_room(result, one)), _planes(result, one)]
        elif one.witnesses:
            sections.append(contradiction(one.witnesses, result.bias))
    if result.against_the_rest:
        sections.append(_against_the_rest(result.against_the_rest))
    if result.separable is False:
        advice = "A plane may still get most rows right: train shows how many."
        if not result.bias:
            advice = "A plane off the origin may still split them: check without --no-bias."
        sections.append(Section([advice, "For a boundary that bends, train with --hidden 16."]))
    return sections


def is_two_sided(witnesses: Sequence[Witness]) -> bool:
    return len({name for one in witnesses for name in (one.label, one.rival)}) == 2


def contradiction(witnesses: Sequence[Witness], bias: bool) -> Section:
    rows = list(dict.fromkeys(one.place for one in witnesses))
    feat = "split file rows" if len(rows) > 1 else "classify file row"
    lines = [f"No plane{through_origin(bias)} can {feat} {listed(rows, 70)}."]
    if not is_two_sided(witnesses):
        lines.append("Weighted by these shares, their leads add up to 0 whatever the weights.")
    elif not bias and len(rows) == 1:
        lines.append(
            "Its inputs are all 0, so with no bias its net input is 0 whatever the weights."
        )
    elif not bias:
        lines.append(
            "Weighted by these shares, the rows of each side add up to exactly the same vector."
        )
    elif len(rows) == 2:
        lines.append("They have the same inputs but different classes.")
    else:
        lines.append("Average each class's rows in these shares: both averages are the same point.")
    table: list[Sequence[object]] = [("Class", "rival", "row", "share")]
    table += [(w.label, w.rival, w.place, f"{float(w.share):.4g}") for w in witnesses[:_ROWS_SHOWN]]
    if len(witnesses) > _ROWS_SHOWN:
        table.append((f"and {len(witnesses) - _ROWS_SHOWN} more (see --json)", "", "", ""))
    return Section(lines, table)


def with_coverage(score: Score) -> str:
    """An accuracy that leaves out unsure answers means little by itself."""
    return str(score) if score.coverage in (None, 1) else f"{score} (coverage {score.coverage:.1%})"


def sweep_verdict(result: Sweep) -> str:
    best, exact = result.narrowest, f"the float model's {with_coverage(result.float_score)}"
    name = "accuracy" if result.float_score.metric == "accuracy" else "R2"
    if best is None:
        scores = [trial.score for trial in result.trials if trial.score is not None]
        if scores and is_kept(max(scores), result.float_score.value, result.tolerance):
            name = "coverage as well as accuracy"
        return f"No format tried keeps {name} within {result.tolerance:g} of {exact}."
    return (
        f"{best.input_bits}-bit inputs and {best.weight_bits}-bit weights are enough: "
        f"{name} {with_coverage(result.scores[best])}, against {exact}."
    )


def sweep_section(result: Sweep) -> Section:
    table: list[Sequence[object]] = [
        ("Input bits", "weight bits", "score", "clipped", "saturated", "lost updates", "")
    ]
    for trial in result.trials:
        bits = trial.input_bits, trial.weight_bits
        if trial.refusal:
            table.append((*bits, "refused", "", "", "", ""))
            continue
        mark = "narrowest" if trial is result.narrowest else "ok" * trial.within_tolerance
        counts = (f"{count:,}" for count in (trial.clipped, trial.saturated, trial.lost_updates))
        table.append((*bits, with_coverage(result.scores[trial]), *counts, mark))
    advice = [f"Give train the same options, and: {result.options}"] if result.narrowest else []
    return Section([*advice, *sweep_findings(result)], table)


def sweep_findings(result: Sweep) -> list[str]:
    lines = []
    if result.narrowest is None:
        lines = ["Try longer words with --input-bits and --weight-bits, or a larger --tolerance."]
    else:
        lines = [*_edges_of_the_grid(result, result.narrowest)]
    lines += result.score.sentences() if result.score else result.float_score.warnings
    run = f"Scores are of one run, on {result.float_score.scored_rows}"
    lines.append(f"Tolerance {result.tolerance:g}. {run}: confirm with another --seed.")
    lines.append("Use this to size an ADC or an FPGA. On a board, a weight always takes 32 bits.")
    refusals = (f"Refused: {trial.refusal}." for trial in result.trials if trial.refusal)
    return [*lines, *dict.fromkeys(refusals)]


def _edges_of_the_grid(result: Sweep, best: Trial) -> Iterator[str]:
    for name, fewest in (("input", 2), ("weight", 4)):
        bits = getattr(best, f"{name}_bits")
        if fewest < bits == min(getattr(trial, f"{name}_bits") for trial in result.trials):
            yield f"No {name}s under {bits} bits were tried, so fewer may do: see --{name}-bits."


def _yes(answer: bool | None) -> str:
    return "undecided" if answer is None else "yes" if answer else "no"


def _room(result: Check, one: Separation) -> list[str]:
    if one.margin is None:
        lines = ["All rows have one class, so there is nothing to tell apart and no margin."]
    elif one.margin == 0:
        lines = ["The margin is 0: some rows must lie on the plane, so mistakes have no bound."]
    else:
        least = "" if one.margin_is_widest else "at least "
        lines = [f"The widest margin is {least}{one.margin:.4g} on standardised features."]
    if result.input_format is None:
        return lines
    rounded = "Rounded to {}-bit inputs with {} fraction bits,".format(*result.input_format)
    if one.separable_rounded is None:
        lines.append(f"{rounded} the rows are too hard to settle exactly.")
    elif one.separable_rounded:
        lines.append(f"{rounded} the rows stay separable.")
    else:
        rows = listed_rows(list(dict.fromkeys(witness.place for witness in one.rounded_witnesses)))
        lines.append(
            f"{rounded} they are NOT separable (file {rows}). See --input-bits and --range."
        )
    if one.mistake_bound is not None:
        lines.append(
            f"From zero weights at a constant rate, --rule perceptron then makes at most "
            f"{counted(one.mistake_bound, 'mistake')} (Novikoff's bound)."
        )
    return lines


def _planes(result: Check, one: Separation) -> Section:
    schema = result.data.schema
    if len(one.weights) > 1:
        return _weights(result, "the highest sum wins", schema.classes[0], one.weights)
    positive = schema.classes[schema.targets.index(one.name)][1]
    return _weights(result, f"a sum of 0 or more means {quoted(positive)}", ["weight"], one.weights)


def _weights(
    result: Check, meaning: str, outputs: Sequence[str], rows: Sequence[Sequence[float | Fraction]]
) -> Section:
    if len(rows) * len(rows[0]) > _WEIGHTS_SHOWN:
        return Section([f"--json gives the {len(rows) * len(rows[0]):,} weights."])
    terms = zip(("(bias)", *result.data.schema.features), *rows, strict=True)
    table = [(name, *map(in_full, weights)) for name, *weights in terms][not result.bias :]
    return Section([f"Weights in the file's units; {meaning}:"], [("Column", *outputs), *table])


def _against_the_rest(each: Sequence[Separation]) -> Section:
    table = [("Class", "separable", "margin", "once rounded", "mistake bound", "evidence")]
    for one in each:
        margin = (
            "" if one.margin is None else ">=" * (not one.margin_is_widest) + f"{one.margin:.4g}"
        )
        rounded = _yes(one.separable_rounded) if one.separable else ""
        bound = "" if one.mistake_bound is None else f"{one.mistake_bound:,}"
        rows = listed_rows([witness.place for witness in one.witnesses]) if one.witnesses else ""
        table.append((one.name, _yes(one.separable), margin, rounded, bound, rows))
    return Section(["Each class against the rest:"], table)


def _fit(result: Check, fit: Fit) -> list[Section]:
    name, unknowns = quoted(fit.target), len(fit.weights) + result.bias
    lines = []
    if fit.out_of_range:
        low, high = OUTPUT_RANGES[fit.activation]
        rows = listed([f"{value:g} in row {row}" for row, value in fit.unreached])
        lines.append(
            f"{fit.activation} stays strictly between {low:g} and {high:g}, but {name} is {rows}."
        )
    if fit.exact:
        lines.append(f"{name} has an exact solution.")
    elif fit.solvable:
        linear = fit.activation == "linear"
        within = f"{LINEAR_TOLERANCE:g} of its span" if linear else f"{CURVE_TOLERANCE:g}"
        lines.append(f"{name} has a solution but for rounding: every error is within {within}.")
    if fit.solvable:
        free = f"It is not unique: the rows fix only {fit.rank} of {counted(unknowns, 'unknown')}."
        lines.append("It is unique." if fit.unique else free)
    if not fit.exact:
        lines.append(
            f"Least squares for {name} leaves an RMSE of {fit.rmse:.4g}; "
            f"the largest error is {fit.max_error:.4g}, in row {fit.worst_place}."
        )
    if not fit.solvable:
        lines.append("If that is more than noise, train with --hidden 16.")
    output = "the sum" if fit.activation == "linear" else f"{fit.activation} of the sum"
    meaning = f"{output} is the output"
    return [Section(lines), _weights(result, meaning, ["weight"], [(fit.bias, *fit.weights)])]
