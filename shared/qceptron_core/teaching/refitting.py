"""A trim's arithmetic: the least-squares line from some net inputs to those that are wanted."""

from qceptron_core import curves
from qceptron_core.hints import Words
from qceptron_core.integers import Big
from qceptron_core.layout import LOW, SCALER_WORDS, SPAN, UNITY, WORD_LIMIT
from qceptron_core.network import LINEAR, TANH, Network
from qceptron_core.teaching.profile import scaled_reading
from qceptron_core.teaching.shifts import shifted

NO_NET = -(1 << 30)
NOT_RISING, TOO_LARGE = 1, 2
# A change is made only beyond so many standard errors, squared.
SLOPE_PROOF, OFFSET_PROOF = 16, 9
# Fewer references say too little of their own scatter, so they are taken at their word.
FEWEST_JUDGED = 5
# So are any whose line leaves less than one part in this of their misses and of their levels.
CLEAN = 40


def net_for(output: int, activation: int, frac: int) -> int:
    """The net input that gives this output, or NO_NET if none does."""
    if activation == LINEAR:
        return output
    if output >= UNITY or output <= (-UNITY if activation == TANH else 0):
        return NO_NET
    return shifted(curves.inverse(output, activation), frac - 12, WORD_LIMIT)


def net_at(network: Network, target: int, level: int) -> int:
    """The net input that answers a whole level, or NO_NET."""
    table, entry = network.target_scaler.table, target * SCALER_WORDS
    if level < table[entry + LOW] or level > table[entry + LOW] + table[entry + SPAN]:
        return NO_NET
    return net_for(scaled_reading(table, entry, level), network.activation, network.score_frac)


def refit(
    row: Words, first: int, end: int, nets: Words, misses: Words, count: int, up: int, spare: int
) -> int:
    """Correct a row of weights by as much of the line as its scatter proves. Returns 0, or a fault.

    `misses` comes with the wanted net inputs. A bias has `up` more fraction bits than those.
    Each Big takes 32 bytes of a small chip's stack, so `whole` serves several ends.
    """
    whole, offset = covariance(misses, misses, count), Big(0)
    for at in range(count):
        misses[at] -= nets[at]
        offset += misses[at]
    is_sure, steeper, run = count < FEWEST_JUDGED, Big(0), Big(1)
    if whole > 0:
        run, steeper = covariance(nets, nets, count), covariance(nets, misses, count)
        if run == 0:
            return NOT_RISING
        # What a line leaves of a slightly bent sensor is no noise.
        whole = min(covariance(misses, misses, count) + offset * offset, whole)
        is_sure = is_sure or scatter(nets, misses, count, steeper, run, False) * CLEAN < whole
        if not is_sure:
            whole = scatter(nets, misses, count, steeper, run, False)
            steps = scatter(nets, misses, count, steeper, run, True)
            steeper = proven(steeper, run * SLOPE_PROOF, whole, steps, count, 2)
        if run + steeper <= 0:
            return NOT_RISING
    if not is_sure:
        whole = scatter(nets, misses, count, steeper, run, False)
        steps = scatter(nets, misses, count, steeper, run, True)
        offset = proven(offset, Big(OFFSET_PROOF), whole, steps, count, 1)
    offset *= run
    for at in range(count):
        offset -= steeper * nets[at]
    offset = (offset << up) // count
    for at in range(first, end):
        whole = ((run + steeper) * row[at] + offset) // run
        whole = (whole + ((1 << spare) >> 1)) // (1 << spare)
        if abs(whole) > (WORD_LIMIT >> spare):
            return TOO_LARGE
        row[at], offset = int(whole) << spare, Big(0)
    return 0


def covariance(one: Words, other: Words, count: int) -> Big:
    """Times the count squared."""
    products, first, second = Big(0), Big(0), Big(0)
    for at in range(count):
        products += Big(one[at]) * other[at]
        first += one[at]
        second += other[at]
    return products * count - first * second


def scatter(nets: Words, misses: Words, count: int, steeper: Big, run: Big, of_steps: bool) -> Big:
    """Of what a slope leaves of the misses: its squared steps, or else its `covariance`."""
    squares, behind = Big(0), Big(0)
    for at in range(count):
        left = steeper * nets[at] // run - misses[at]
        if not of_steps:
            squares += left * left
            left += behind
        elif at:
            behind -= left
            squares += behind * behind
        behind = left
    if of_steps:
        return squares
    return squares * count - behind * behind


def proven(effect: Big, proof: Big, spread: Big, steps: Big, count: int, fitted: int) -> Big:
    """An effect less the part that chance could give, once so many numbers have been `fitted`.

    A scatter that wanders slowly has fewer independent points, as its small steps show.
    """
    if steps == 0:
        return effect
    squares = spread // count
    doubt = max(min(squares * 4 - steps, steps * count), steps) * squares * proof
    doubt = doubt * count // (steps * (count - fitted))
    return effect - doubt // effect if effect * effect > doubt else Big(0)
