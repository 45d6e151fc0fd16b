"""What `train` stores beside the weights: the alarm's persistence, the odds, and a ranking."""

import numpy as np

from qceptron.array_types import Floats, Ints
from qceptron.learning.convergence import logistic_weights, penalties_for, probabilities, wanted_of
from qceptron.learning.curve_choice import sample_of
from qceptron.learning.float_twin import FloatTwin
from qceptron.learning.plan import Plan
from qceptron.model.framing import framing_of
from qceptron.model.judging import new_alarm
from qceptron.model.novelty import Profile, has_profile, novelty_of
from qceptron.model.ranking import ranked_names, store_ranking
from qceptron_core import Perceptron, layout
from qceptron_core.native.hatch import drop_lesson
from qceptron_core.teaching import judging

# Rows times weights, beyond which a sample of the rows stands for all.
_WORK, _FEWEST_ROWS, _MOST_ROWS = 2_000_000, 1000, 50_000
# Later data will be a little less usual, so the spells of the least usual tenth set a persistence.
_UNUSUAL = 0.9
_MOST_PERSISTENCE = 40


def finish(plan: Plan, is_taught: bool = False) -> None:
    """A model that was taught stays as a board would have it, but for what was asked for."""
    model = plan.model
    known_rows = Profile.of(model).heads[:, layout.COUNT].sum() if has_profile(model) else 0
    if known_rows and not is_taught:
        model.settings["persistence"] = max(_persistence(plan), model.settings["persistence"])
    model.settings["persistence"] = plan.options.persistence or model.settings["persistence"]
    # A few more rows for a saved model say less of its odds than those that it has had.
    if len(model.classes) > 1 and not (
        is_taught or (plan.saved and 2 * len(plan.train) < known_rows)
    ):
        model.settings["logit"] = _logit(plan)
    if len(model.classes) != 1 and not is_taught:
        store_ranking(model, _losses(plan))
    drop_lesson(model)


def _affordable(model: Perceptron) -> int:
    return min(max(_FEWEST_ROWS, _WORK // len(model.span("learned"))), _MOST_ROWS)


def _persistence(plan: Plan) -> int:
    """Twice the longest spell of unusual rows, as the alarm's own tally would count it."""
    rows = plan.given_rows
    novelty = novelty_of(plan.model, rows.take(np.arange(len(rows))[-_affordable(plan.model) :]))
    unusual = novelty > min(layout.NOVEL, np.quantile(novelty, _UNUSUAL))
    state, longest = new_alarm(_MOST_PERSISTENCE), 0
    for as_novelty in (unusual * 2 * layout.NOVEL).tolist():
        judging.persists(state, as_novelty)
        longest = max(longest, state.alarm[layout.TALLY])
    return min(max(2 * longest - 1, layout.USUAL_PERSISTENCE), _MOST_PERSISTENCE)


def _logit(plan: Plan) -> int:
    """Steps go on growing the weights where classes are apart, and some rules know no odds.

    So the net inputs are matched to a penalised logistic regression, or else to the labels.
    """
    model, twin = plan.model, FloatTwin(plan.model)
    settings, rows = model.settings, sample_of(plan.train, min(_affordable(model), 5000))
    if settings["curves"] or (settings["hidden"] and settings["probabilistic"]):
        return 0
    assert rows.targets is not None
    terms, (wanted, independent) = twin.terms(rows), wanted_of(rows.schema, rows.targets)
    nets = twin.nets(twin.first_nets(terms))
    if settings["hidden"]:  # as if each class had one more row, of which nothing is known
        wanted = (wanted * len(rows) + 1) / (
            len(rows) + max(2, wanted.shape[1] * (not independent))
        )
    else:
        spread = np.where(terms.std(axis=0) > 0, terms.std(axis=0), 1)
        inputs = np.c_[np.ones(len(rows)), (terms - terms.mean(axis=0)) / spread]
        penalties = penalties_for(inputs, len(plan.train), False)
        wanted = probabilities(
            inputs @ logistic_weights(inputs, wanted, independent, penalties), independent
        )
    size = float(np.abs(nets).mean()) or 1.0
    # The slope of the cross-entropy rises with the sharpness, and is 0 at the best.
    low, high = -8.0, 8.0
    for _ in range(12):
        middle = (low + high) / 2
        slope = np.sum((probabilities(nets * 2**middle / size, independent) - wanted) * nets)
        low, high = (low, middle) if slope > 0 else (middle, high)
    return int(np.clip(2.0 ** (settings["score_frac"] - middle) * size, 1, layout.WORD_LIMIT))


def _losses(plan: Plan) -> Floats:
    """Each input is replaced by the best guess at it from the others, and the rows scored again.

    For least squares, that is just what training without the input would give.
    """
    model, twin = plan.model, FloatTwin(plan.model)
    most = min(_affordable(model), 5000)
    known, scored = sample_of(plan.train, most), sample_of(plan.test or plan.train, most)
    assert scored.targets is not None
    seen, terms = twin.terms(known), twin.terms(scored)
    centred = seen - seen.mean(axis=0)
    squares = centred.T @ centred
    # Few rows of many terms would let the others guess any one of them.
    ridge = np.diag(squares).mean() * (1e-6 + (len(squares) / len(seen)) ** 2 / 10) + 1e-12
    precision = np.linalg.inv(squares + ridge * np.eye(len(squares)))
    surprises, nets = (terms - seen.mean(axis=0)) @ precision, twin.first_nets(terms)
    whole, losses = twin.score(twin.nets(nets), scored.targets), []
    for own in _terms_of_each(model):
        effect = np.linalg.solve(precision[np.ix_(own, own)], twin.first[:, 1 + own].T)
        left = twin.nets(nets - surprises[:, own] @ effect)
        losses.append(whole - twin.score(left, scored.targets))
    return np.nan_to_num(losses)


def _terms_of_each(model: Perceptron) -> list[Ints]:
    """Of each input, or of each axis of a window."""
    terms = np.arange(len(model.features) * (model.settings["curves"] or 1))
    each, framing = terms.reshape(len(model.features), -1), framing_of(model)
    if not (framing and model.window):
        return list(each)
    sources = [framing.axes_of(name) for name in model.window.names]
    return [each[[axis in own for own in sources]].ravel() for axis in ranked_names(model)]
