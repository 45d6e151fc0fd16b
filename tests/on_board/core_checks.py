"""The core's tests, for every interpreter. What a check returns must be the same on all of them."""

import math
import struct
from array import array

from streams import LIMIT, SHAPES, Random, draw, model_of, raises, train, weights_of, wrapped

from qceptron_core import UNSURE, Perceptron, configure, curves, rehearsal


def _worked_example(**settings):
    model = Perceptron(2, rule="perceptron", rate=0.1, input_bits=14, input_frac=12, **settings)
    configure.set_weights(model, [[0.1, -0.4]])
    return model, array("i", (round(0.8 * 4096), round(0.5 * 4096)))


def check_worked_example():
    model, x = _worked_example(bias=False)
    assert model.predict(x) == 0
    assert abs(model.scores[0] / 2 ** model.settings["score_frac"] + 0.12) < 0.001
    model.learn(x, 1)
    bias, first, second = weights_of(model)
    assert bias == 0 and abs(first - 0.18) < 0.001 and abs(second + 0.35) < 0.001


def check_worked_example_with_an_offset():
    model, x = _worked_example(offset=-0.2)
    before = weights_of(model)
    assert model.predict(x) == 1
    model.learn(x, 1)
    assert weights_of(model) == before


def check_a_net_input_of_zero_gives_one():
    for strict, label, learns in ((False, 1, False), (False, 0, True), (True, 1, True)):
        model = Perceptron(1, rule="perceptron", zero_is_mistake=strict)
        assert model.predict([256]) == 1
        model.learn([256], label)
        assert any(weights_of(model)) == learns


def check_several_classes_move_the_right_row_and_its_rival():
    model = Perceptron(1, 3, "perceptron", rate=0.5)
    model.learn([512], 2)
    assert weights_of(model) == [-0.5, -1, 0, 0, 0.5, 1]


def check_checksums_and_files_are_the_same_everywhere():
    forms = ({}, {"weight_bits": 9, "input_bits": 7})
    models = (train(model_of(s, **form), Random(1), 20, 3000) for s in SHAPES for form in forms)
    return [(model.checksum(), list(model.to_bytes()[-4:])) for model in models]


def check_saving_and_continuing_equals_never_stopping():
    for shape in SHAPES:
        first, second = Random(2), Random(2)
        unbroken = train(model_of(shape, weight_bits=20), first, 40, 3000)
        resumed = train(model_of(shape, weight_bits=20), second, 17, 3000)
        resumed = train(Perceptron.from_bytes(resumed.to_bytes()), second, 23, 3000)
        assert resumed.to_bytes() == unbroken.to_bytes(), shape
        assert resumed.steps == 40


def check_names_units_and_memory_are_saved():
    model = Perceptron(2, 3, features=("t \u00b0C", "a,b"), classes=("\u00e9", "", "=1"), rate=0.5)
    model.units = struct.pack("<4d", 0.25, 0, 1, 1e150 if 1e150 < 2e150 else 0)
    model.teach([300, -5], 2)
    loaded = Perceptron.from_bytes(model.to_bytes())
    assert (loaded.features, loaded.classes) == (model.features, model.classes)
    assert loaded.units == model.units and list(loaded.memory) == list(model.memory)


def check_damaged_and_newer_files_are_refused():
    data = train(model_of(SHAPES[0], 2), Random(3), 5).to_bytes()
    for at in range(len(data)):
        flipped = bytearray(data)
        flipped[at] ^= 1 << at % 8
        for bad in (flipped, data[:at]):
            message = raises(ValueError, Perceptron.from_bytes, bad)
            assert "damaged" in message or "not a qceptron" in message
    assert "damaged" in raises(ValueError, Perceptron.from_bytes, data + b"\0")
    assert "upgrade" in raises(ValueError, Perceptron.from_bytes, wrapped(3, b"new"))


def check_fuzzed_files_with_a_good_checksum_are_refused_or_safe():
    random, files = Random(4), []
    for shape in SHAPES:
        model = train(model_of(shape, 2), random, 3)
        if model.classes and len(model.targets) == 1:
            rehearsal.reserve(model, 1)
            model.teach(*draw(model, random))
        files.append(model.to_bytes())
    accepted = count_safe_fuzzed(files, 60)
    assert 50 < accepted < 500
    return accepted


def count_safe_fuzzed(files, tries):
    """Damages each file and mends its CRC. One that still opens must learn within bounds."""
    random, accepted = Random(4), 0
    for data in files:
        version, body = data[4], data[10:-4]
        for _ in range(tries):
            bad = bytearray(body)
            for _ in range(random.between(1, 3)):
                bad[random.between(0, len(bad) - 1)] = random.between(0, 255)
            try:
                loaded = Perceptron.from_bytes(wrapped(version, bytes(bad)))
            except ValueError:
                continue
            accepted += 1
            train(loaded, random, 3, LIMIT)
            if loaded.profile and len(loaded.targets) == 1:
                loaded.teach(*draw(loaded, random, LIMIT))
                assert 0 <= loaded.novelty(draw(loaded, random, LIMIT)[0]) <= 25600
                assert (
                    loaded.alarm(draw(loaded, random)[0]) <= 1 and 0 <= loaded.confidence() <= 100
                )
            assert all(
                abs(word) <= LIMIT
                for word in loaded.words[loaded.spans["learned"][0] : loaded.spans["errors"][1]]
            )
    return accepted


def check_wrong_buffers_raise_and_change_nothing():
    for rule in ("lms", "logistic"):
        model = Perceptron(4, rule=rule)
        shrunk = model.new_sample()
        model.learn(shrunk, 1)
        shrunk[1:] = array("i")
        before = model.to_bytes()
        wrong = [array(code, [1] * 4) for code in "bhqfd"] + [shrunk, bytes(16), bytearray(4)]
        wrong += [array("i", [1] * 3), array("i", [1] * 5), array("h", [1] * 8), [1] * 3, 7, None]
        wrong += ["abcd", [1.5] * 4, [1 << 40] * 4, memoryview(array("h", [1] * 4))]
        for x in wrong:
            raises((ValueError, TypeError), model.learn, x, 1)
            raises((ValueError, TypeError), model.predict, x)
        for y in (0.5, None, "1", 1 << 32, -(1 << 32), array("i", [1])):
            raises((ValueError, TypeError), model.learn, model.new_sample(), y)
        for rows in (array("h", [0] * 10), array("f", [0] * 5), array("i", [0] * 7), [0] * 5):
            raises(ValueError, model.learn_rows, rows)
        assert model.to_bytes() == before
    raises(ValueError, model.learn, model.new_sample(), 2)
    raises(ValueError, model.learn, model.new_sample(), -1)
    raises(ValueError, model.learn_rows, array("i", [0, 0, 0, 0, 1, 0, 0, 0, 0, 2]))
    several = Perceptron(1, 2, "lms")
    for y in (1, [1], [1, 2, 3]):
        raises(ValueError, several.learn, [1], y)
    assert model.to_bytes() == before and several.steps == 0


def check_a_refused_list_is_told_what_is_wrong():
    predict = Perceptron(2).predict
    assert "2 numbers" in raises(ValueError, predict, [1])
    assert "1099511627776 is outside" in raises(ValueError, predict, [1, 1 << 40])
    assert "nan is outside" in raises(ValueError, predict, [float("nan"), 1])
    assert "predict_real" in raises(TypeError, predict, [21.5, 1])


def check_unsafe_settings_are_refused():
    for settings in (
        {"inputs": 0}, {"inputs": 1025}, {"outputs": 65}, {"input_bits": 17}, {"weight_bits": 31},
        {"input_frac": 11}, {"rate": 1e6}, {"rate": 1e-12}, {"rate": -1}, {"rule": "hebb"},
        {"activation": "tanh"}, {"rule": "pa", "hidden": 2}, {"halvings": 2}, {"colour": 1},
        {"inputs": 1024, "hidden": 256}, {"rule": "lms", "reject": 1}, {"features": ("a",)},
        {"rule": "lms", "error_frac": 40}, {"kernel": "gpu"}, {"offset": 1, "bias": True},
    ):  # fmt: skip
        given = {"inputs": 2}
        given.update(settings)
        raises(ValueError, Perceptron, **given)


def check_a_batch_equals_single_steps():
    for shape in SHAPES:
        random, single, rows = Random(5), model_of(shape, interval=4, halvings=1), array("i")
        for _ in range(12):
            x, y = draw(single, random)
            single.learn(x, y)
            rows.extend(array("i", list(x) + (y if isinstance(y, list) else [y])))
        batched = model_of(shape, interval=4, halvings=1)
        batched.learn_rows(rows)
        assert batched.to_bytes() == single.to_bytes()


def check_values_saturate_and_are_counted():
    model = Perceptron(1, rule="lms", rate=0.5, bias=False)
    for _ in range(300):
        model.learn([8], LIMIT)
    assert model.span("weights")[1] == LIMIT - 1 and model.saturated > 600
    model.predict([2047])
    assert model.clipped == 0
    model.predict([2048])
    assert model.clipped == 1 and model.clips[0] == 1


def check_updates_smaller_than_a_step_are_not_biased():
    for sign in (1, -1):
        model = Perceptron(1, rule="lms", rate=2**-14, bias=False, weight_frac=20)
        for _ in range(2000):
            model.learn([1], sign * 26)  # each gain is about 0.025 of a step
        exact = sign * 2000 * 2**-14 * (26 / 256) / 256
        assert abs(weights_of(model)[1] / exact - 1) < 0.05


def check_counters_never_overflow():
    model = Perceptron(1, 2, "averaged", interval=3, halvings=1)
    top = LIMIT - 1
    model.words[5] = model.words[8] = model.clips[0] = top
    model.words[7] = (1 << 24) - 2
    train(model, Random(6), 30, LIMIT)
    assert model.saturated == model.clipped == model.words[8] == top
    return Perceptron.from_bytes(model.to_bytes()).steps


def check_the_schedule_stops_at_its_floor():
    model = Perceptron(1, rule="perceptron", rate=1, interval=2, halvings=2, bias=False)
    moves = []
    for _ in range(8):
        configure.set_weights(model, [[0]])
        model.learn([256], 0)
        moves.append(-weights_of(model)[1])
    assert moves == [1, 1, 0.5, 0.5, 0.25, 0.25, 0.25, 0.25] and model.steps == 8


def check_masked_weights_stay_zero():
    model = model_of({"rule": "lms", "outputs": 2}, 3, mask=[[1, 0, 1], [0, 1, 0]])
    model = train(Perceptron.from_bytes(model.to_bytes()), Random(7), 50)
    assert [bool(weight) for weight in weights_of(model)] == [1, 1, 0, 1, 1, 0, 1, 0]


def check_the_reject_band():
    model = Perceptron(1, reject=0.5, classes=("no", "yes"))
    configure.set_weights(model, [[1]])
    assert [model.predict([x]) for x in (-129, -128, 128, 129)] == [0, UNSURE, UNSURE, 1]
    assert [model.predict_real([x]) for x in (-300, 0, 300)] == ["no", None, "yes"]
    several = Perceptron(1, 3, reject=0.5)
    configure.set_weights(several, [[-1], [1], [2]])
    assert [several.predict([x]) for x in (-256, 128, 129)] == [0, UNSURE, 2]


def check_real_units():
    model = Perceptron(1, rule="lms", rate=0.125)
    model.units = struct.pack("<4d", 0.125, 20, 0.5, 100)
    assert list(model.sample_from([23.5])) == [28]
    for step in range(400):
        celsius = step % 9 * 8 - 12
        model.learn_real([celsius], 3 * celsius + 10)
    assert abs(model.predict_real([23.5]) - 80.5) < 0.25
    raises(ValueError, model.predict_real, [float("nan")])
    raises(ValueError, Perceptron(1).learn_real, [1], "maybe")


def check_real_values_between_whole_readings():
    model = Perceptron(1, rule="lms", rate=0.125)
    configure.set_scaling(model, 0, 2, 512, 1)  # a volt is 256 steps
    configure.set_target_scaling(model, 0, 20, model.settings["target_frac"] - 3)
    for step in range(600):
        volts = step % 4 + 0.25
        model.learn_real([volts], 10 * volts)
    assert abs(model.predict_real([0.5]) - 5) < 0.02 and abs(model.predict_real([1.4]) - 14) < 0.02
    assert model.predict([2]) == 20 and list(model.sample_from([1.4])) == [1]
    assert model.clipped == 0
    assert model.predict_real([99.5]) == model.predict_real([99]) and model.clipped == 2


def check_answers_have_names():
    model = Perceptron(1, reject=0.5, classes=("no", "yes"))
    configure.set_weights(model, [[1]])
    assert [model.name_of(model.predict([x])) for x in (-300, 0, 300)] == ["no", "unsure", "yes"]
    several = Perceptron(1, 2, independent=True, classes=("a", "b", "c", "d"))
    assert several.name_of([1, UNSURE]) == ["b", "unsure"] and several.name_of([0, 0])[1] == "c"
    for wrong in (2, -2):
        raises(ValueError, model.name_of, wrong)
    raises(ValueError, Perceptron(1, rule="lms").name_of, UNSURE)


def check_units_that_cannot_be_computed_with_are_refused():
    model, one = Perceptron(1), struct.pack("<d", 1)
    for top in (0x0000, 0x0001, 0x0010, 0x7FE0, 0x7FF0, 0xBFF0):  # from zero to infinity, and -1
        model.units = struct.pack("<4H", 0, 0, 0, top) + one
        assert "unit" in raises(ValueError, Perceptron.from_bytes, model.to_bytes())
    model.units = one + struct.pack("<4H", 0, 0, 0, 0xFFE0)
    assert "unit" in raises(ValueError, Perceptron.from_bytes, model.to_bytes())


def check_a_run_of_one_label_is_no_changed_world():
    rates = []
    for run in (1, 300):
        model = Perceptron(1, rate=2**-9, interval=1, halvings=2)
        configure.set_weights(model, [[4]])
        model.words[13] = 0  # it has been missing nothing
        for step in range(600):
            label = step // run & 1
            model.learn([256 - 512 * label], label)  # every answer is wrong
        rates.append(model.words[13] > 1 << 23)
    assert rates == [True, False]


def check_identity_scaling_learns_raw_numbers():
    random, model = Random(8), Perceptron(2, rule="lms")
    for _ in range(3000):
        a, b = random.between(-500, 500), random.between(-500, 500)
        model.learn([a, b], 2 * a - b + 30)
    assert model.predict([100, 40]) == 190


def check_curves_keep_their_stated_error():
    for frac in (0, 5, 12, 21):
        for step in range(-1200, 1201, 7):
            net = (step << frac) // 97
            real = net / 2**frac
            assert abs(curves.sigmoid(net, frac) / 16384 - 1 / (1 + math.exp(-real))) < 0.000125
            assert abs(curves.tanh(net, frac) / 16384 - math.tanh(real)) < 0.0002
    assert (curves.sigmoid(-LIMIT, 0), curves.tanh(LIMIT, 0)) == (0, 16384)


def check_a_tuple_is_a_sample_as_a_list_is():
    model = Perceptron(2, rule="lms")
    model.learn((300, -200), 90)
    assert model.predict((300, -200)) == model.predict([300, -200]) > 0
