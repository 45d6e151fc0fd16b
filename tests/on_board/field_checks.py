"""Teaching, new classes, novelty and trims. What a check returns must be the same everywhere."""

import struct

from streams import LIMIT, SHAPES, Random, draw, model_of, raises, train

from qceptron_core import Perceptron, configure, rehearsal

CENTRES = ((21000, 300, -7), (24000, 320, -7), (22500, 390, -7), (27000, 260, -7))


def sample(random, y, gain=1, offset=0):
    """The last reading never changes."""
    first, second, third = CENTRES[y]
    readings = first + random.between(-500, 500), second + random.between(-10, 10), third
    return [reading * gain + offset for reading in readings]


def teach(model, random, labels, count, **how):
    for y in labels:
        for _ in range(count):
            model.teach(sample(random, y, **how), y)
    return model


def answers(model, random, labels, **how):
    """Each label once, if the model finds it in twenty samples."""
    found = [{model.predict(sample(random, y, **how)) for _ in range(20)} for y in labels]
    return [answer for answers in found for answer in sorted(answers)]


def reloaded(model):
    data = model.to_bytes()
    assert Perceptron.from_bytes(data).to_bytes() == data
    return Perceptron.from_bytes(data)


def check_one_sample_a_class_is_enough_for_any_readings():
    sums = []
    for gain, offset in ((1, 0), (1, 500000000), (30, -LIMIT + 1000), (19000, 0), (-19000, 0)):
        for count in (1, 3):
            random, model = Random(1), Perceptron(3, classes=("a", "b", "c"))
            teach(model, random, range(3), count, gain=gain, offset=offset)
            assert answers(model, random, range(3), gain=gain, offset=offset) == [0, 1, 2]
            sums.append(reloaded(model).checksum())
    ends = Perceptron(1, 3)
    for y, reading in enumerate((-LIMIT, LIMIT, LIMIT // 3)):
        ends.teach([reading], y)
    assert [ends.predict([reading]) for reading in (-LIMIT, LIMIT, LIMIT // 4)] == [0, 1, 2]
    return sums


def check_a_scaling_that_was_set_or_learned_with_is_kept():
    random, table = Random(2), bytes(Perceptron(3).span("table"))
    learned = train(Perceptron(3), random, 5, size=100)
    assert bytes(teach(learned, random, range(2), 2).span("table")) == table
    for lessons in (0, 1):
        model = teach(Perceptron(3), random, [0], lessons)
        configure.set_scaling(model, 0, 22000, 1, 3)
        table = bytes(model.span("table"))
        assert bytes(teach(model, random, range(2), 2).span("table")) == table
    both = teach(Perceptron(3), random, range(2), 1)
    for step in range(65):
        both.learn(sample(random, step & 1), step & 1)
    table, weights = bytes(both.span("table")), list(both.span("weights"))
    assert bytes(teach(both, random, range(2), 2).span("table")) == table
    assert all(abs(a - b) < 1 << 23 for a, b in zip(weights, both.span("weights")))


def check_learning_does_not_keep_classes_from_being_taught():
    for taught, steps in ((0, 1), (0, 100), (5, 65)):
        random = Random(2)
        model = teach(Perceptron(3, 3), random, [0], taught)
        for _ in range(steps):
            model.learn(sample(random, 0), 0)
        assert answers(teach(model, random, range(3), 5), random, range(3)) == [0, 1, 2]


def _with_glitches(model, random, y, count, value):
    return [model.teach([value] + sample(random, y)[1:], y) for _ in range(count)]


def check_a_burst_of_glitches_changes_nothing_and_a_level_that_lasts_is_learned():
    random = Random(3)
    model = teach(Perceptron(3, 3), random, range(3), 9)
    for value in (65535, 0, LIMIT, -LIMIT):
        clean, x = reloaded(model), sample(random, 1)
        assert not any(_with_glitches(model, random, 1, 8, value))
        model = reloaded(model)
        assert model.teach(x, 1) and clean.teach(x, 1)
        assert (model.memory, model.profile) == (clean.memory, clean.profile)
        assert bytes(model.state) == bytes(clean.state)
        teach(model, random, [1], 32)
    assert _with_glitches(model, random, 1, 12, 65535) == [False] * 8 + [True] * 4
    assert model.predict([65535, 320, -7]) == 1


def check_a_class_outlives_glitches_among_its_first_samples():
    sums = []
    for value, before, count in ((65535, 0, 1), (LIMIT, 1, 1), (-LIMIT, 0, 8), (LIMIT, 3, 8)):
        random, model = Random(3), Perceptron(3, 3)
        for y in range(3):
            _with_glitches(teach(model, random, [y], before), random, y, count, value)
            teach(model, random, [y], 2 + 2 * count + 2)
        assert answers(model, random, range(3)) == [0, 1, 2], (value, before, count)
        assert max(map(abs, model.memory)) < 30000 and model.novelty([31000, 320, -7]) > 100
        sums.append(model.checksum())
    return sums


def check_glitches_are_outvoted_while_the_classes_take_turns():
    for count in (1, 8):
        random, model = Random(3), Perceptron(1, 3)
        lessons = [0] * 20 + [None] * count + [0, 1, 2] * 30
        for y in lessons:
            x = 0 if y is None else 8000000 + 4000 * y + random.between(-900, 900)
            model.teach([x], 1 if y is None else y)
        assert [model.predict([8000000 + 4000 * y]) for y in range(3)] == [0, 1, 2]


def check_a_state_that_keeps_coming_back_is_learned():
    random = Random(3)
    model = teach(Perceptron(3, 3), random, range(3), 9)
    presses = [_with_glitches(teach(model, random, [1], 4), random, 1, 4, 65535) for _ in range(8)]
    assert not any(presses[3]) and all(presses[7]) and model.predict([65535, 320, -7]) == 1


def check_close_classes_and_coarse_readings_set_their_own_limits():
    random, light, coarse = Random(3), Perceptron(1, 3), Perceptron(1, classes=["healthy"])
    for y in [0, 1, 2] * 40:
        light.teach([(300, 900, 30000)[y] + random.between(-30, 30)], y)
        coarse.teach([20480], 0)
    assert not light.teach([0], 1) and not light.teach([2500], 0)
    assert not coarse.teach([65535], 0) and coarse.teach([20736], 0)


def check_a_right_press_cures_a_wrong_one():
    random = Random(12)
    model = teach(Perceptron(3, 3), random, [0, 1, 2] * 2, 10)
    for _ in range(20):
        model.teach(sample(random, 0), 1)
    teach(model, random, [0], 20)
    assert min([row[0] for row, _ in rehearsal.rows_of(model, 1)]) > 23000
    assert answers(model, random, range(3)) == [0, 1, 2]


def check_old_classes_follow_a_move():
    random, model, corrections = Random(13), Perceptron(1), 0
    for step in range(2400):
        x, y = [20000 + 3000 * (step & 1) + random.between(-90, 90)], step & 1
        x[0] += 1800 * (step >= 2000)
        if step < 2000 or model.predict(x) != y:
            model.teach(x, y)
            corrections += step >= 2000
    assert 8 < corrections < 36


def check_one_dead_input_among_many_is_novel():
    random, model = Random(14), Perceptron(60, classes=["healthy"])
    for _ in range(40):
        x = [random.between(20000, 24000) for _ in range(60)]
        model.teach(x, 0)
    assert model.novelty(x) <= 100 < min([model.novelty([n] + x[1:]) for n in (0, 65535, LIMIT)])


def check_levels_of_one_sensor_are_told_apart():
    random = Random(10)
    for levels in ((5000, 10000, 40000), (1000, 2000, 3000, 4000, 5000), (300, 900, 2500, 60000)):
        for count in (1, 5, 20):
            model = Perceptron(1, classes=levels)
            for level in levels:
                for _ in range(count):
                    model.teach([level + random.between(-30, 30)], str(level))
            found = [model.predict([level]) for level in levels]
            assert found == list(range(len(levels))), (levels, count, found)


def check_a_rare_healthy_state_raises_no_alarm():
    random, model = Random(11), Perceptron(3, classes=["healthy"])
    for y, count in ((0, 30), (2, 200)):
        for _ in range(count):
            model.teach(sample(random, y, gain=1 + 3 * y), 0)
    found = [model.novelty(sample(random, y, gain=1 + 3 * y)) for y in (0, 2) * 20]
    assert max(found) <= 100 < model.novelty(sample(random, 0, gain=20))


def check_saving_between_lessons_changes_nothing():
    first, second = Random(4), Random(4)
    unbroken, resumed = Perceptron(3, 3), Perceptron(3, 3)
    for y in (0, 1, 2, 1):
        teach(unbroken, first, [y], 10)
        resumed = teach(reloaded(resumed), second, [y], 10)
    assert unbroken.to_bytes() == resumed.to_bytes()
    return unbroken.checksum()


def check_classes_come_and_go():
    sums = []
    for settings in ({}, {"hidden": 6}, {"weight_bits": 16}):
        random, model = Random(5), Perceptron(3, classes=["a"], **settings)
        teach(model, random, [0], 6)
        for y, name in enumerate(("b", "c", "d"), 1):
            before = answers(model, Random(6), range(4))
            assert model.add_class(name) == model.add_class(name) == y
            assert answers(model, Random(6), range(4)) == before
            model = teach(reloaded(model), random, [y], 8)
            assert answers(model, random, range(y + 1)) == list(range(y + 1)), (settings, y)
        model.forget(1)
        assert model.classes == ("a", "b", "c", "d") and not rehearsal.rows_of(model, 1)
        assert answers(model, random, (0, 2, 3)) == [0, 2, 3]
        assert 1 not in answers(model, random, [1]) and model.novelty(sample(random, 1)) > 100
        assert answers(teach(reloaded(model), random, [1], 8), random, range(4)) == [0, 1, 2, 3]
        sums.append(model.checksum())
    return sums


def check_a_class_that_was_never_taught_is_never_answered():
    random = Random(7)
    for classes in (2, 4):
        model = teach(Perceptron(3, classes=range(classes)), random, [1], 2)
        assert answers(model, random, range(4)) == [1] * 4
        teach(model, random, [0], 2).forget(1)
        assert answers(model, random, range(4)) == [0] * 4


def check_a_class_that_was_learned_outlives_the_forgetting_of_another():
    model = Perceptron(2)
    model.add_class("c")
    corners = ([500, 0], [0, 500], [-500, -500])
    for step in range(60):
        model.learn(corners[step % 3], step % 3)
    model.forget(0)
    assert [model.predict(x) for x in corners[1:]] == [1, 2]


def check_every_classifier_can_be_taught_and_grow():
    sums = []
    for shape in SHAPES:
        random, model = Random(8), model_of(shape, 2)
        if not model.classes or len(model.targets) > 1:
            raises(ValueError, model.teach, [1, 2], 0)
            raises(ValueError, model.add_class, "new")
            continue
        for _ in range(6):
            model.teach(*draw(model, random, LIMIT))
        if model.settings["bias"]:
            model.teach([5, 5], model.add_class("new"))
        else:
            assert "bias" in raises(ValueError, model.add_class, "new")
        sums.append(reloaded(model).checksum())
    return sums


def check_a_refused_lesson_changes_nothing():
    model = Perceptron(2)
    blank = model.to_bytes()
    for x, y in (([1], 0), ([1, 2], 2), ([1, 2], -1), ([1, LIMIT + 1], 0)):
        raises(ValueError, model.teach, x, y)
    raises(TypeError, model.teach, [1, 2], 0.5)
    raises(ValueError, model.forget, 2)
    assert model.to_bytes() == blank
    assert "logistic" in raises(ValueError, Perceptron, 2, rule="pa", classes=["a"])


def check_novelty_from_healthy_samples_alone():
    random, model = Random(9), Perceptron(3, classes=["healthy"])
    assert model.novelty(sample(random, 0)) > 100
    teach(model, random, [0], 40)
    state = model.to_bytes()
    found = [[model.novelty(sample(random, y)) for _ in range(40)] for y in range(4)]
    assert max(found[0]) <= 100 < min([min(others) for others in found[1:]])
    assert model.novelty([21000, 300, 0]) > 100 and model.to_bytes() == state
    assert "profile" in raises(ValueError, train(Perceptron(1), random, 1).novelty, [1])
    assert "regression" in raises(ValueError, Perceptron(1, rule="lms").novelty, [1])
    return found


def _calibrated(**settings):
    """It answers 3 x + 512."""
    model = Perceptron(1, rule="lms", **settings)
    configure.set_weights(model, [[3]] * len(model.targets), [2] * len(model.targets))
    return model


def check_a_trim_sets_the_offset_or_the_gain_too():
    model = _calibrated()
    original = model.to_bytes()
    model.trim([[100], [102]], [1000, 1000])
    assert [model.predict([x]) for x in (101, 1101)] == [1000, 4000]
    model.trim([[0], [500], [1000]], [-1, 1002, 1999])
    assert [model.predict([x]) for x in (0, -1000)] == [0, -2000]
    model = reloaded(model)
    model.trim([[0]], [7])
    assert model.predict([-1000]) == -1993
    model.untrim()
    model.untrim()
    assert model.to_bytes() == original

    several = _calibrated(outputs=2)
    several.units = struct.pack("<dd", 0.5, 8) * 3
    several.trim_real([[8], [108]], [[10, 9], [110, 9]])
    assert several.predict_real([58]) == [60, 9]


def check_a_trim_takes_a_bent_line_whole_and_noise_not_at_all():
    model, samples = _calibrated(), [[0], [100], [200], [300], [400]]
    assert model.trim(samples, [600, 380, 1300, 1350, 1900]) is False and not model.untrimmed
    assert model.trim(samples, [640, 1090, 1510, 1870, 2210]) is True
    assert [model.predict([x]) for x in (0, 400)] == [680, 2248]


def check_a_trim_that_cannot_be_right_is_refused():
    model = _calibrated()
    original = model.to_bytes()
    for samples, levels, cause in (
        ([100], 400, "list of samples"),
        ([100], [400], "list of samples"),
        ([], [], "list of samples"),
        ([[1], [2]], [400], "list of samples"),
        ([[9], [9]], [0, 400], "do not rise"),
        ([[0], [400]], [400, 0], "do not rise"),
        ([[0], [1]], [0, 400], "too large"),
        ([[5000]], [400], "beyond the model's range"),
        ([[0]], [LIMIT], "beyond what the model can answer"),
    ):
        assert cause in raises(ValueError, model.trim, samples, levels), cause
    assert model.to_bytes() == original
    assert "regression" in raises(ValueError, Perceptron(1).trim, [[0]], [1])
