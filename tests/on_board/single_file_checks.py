"""Checks of exported Python files, which import nothing of the package."""

import gc
import json
import sys
from array import array

_FIELDS = {"weights": "_weights", "hidden_weights": "_hidden_weights", "averaged_weights": "_means"}


def replay(name, path):
    """Prints the results of the stages in a JSON file, as replay.py has them."""
    with open(path) as file:
        stages = json.load(file)
    module = __import__(name)
    print(json.dumps([(_push if module.window else _train)(module, one) for one in stages]))
    assert module.self_test()
    del sys.modules[name]
    gc.collect()


def _push(module, stage):
    window, ends, features = module.window, [], []
    window.reset()
    for index, row in enumerate(stage["rows"]):
        if window.push(array("i", row) if index % 2 else row):
            ends.append(index)
            features.append(list(window.features))
    return {"ends": ends, "features": features, "clipped": window.clipped}


def _train(module, stage):
    """A stage whose call is not `learn` was done before the export."""
    inputs, several = len(module.features), len(module.targets) > 1
    samples = [
        (array("i", row[:inputs]), array("i", row[inputs:]) if several else row[inputs])
        for row in stage["rows"]
    ]
    results = {}
    if stage["call"] == "learn":
        for _ in range(stage["passes"]):
            for x, y in samples:
                module.learn(x, y)
        header = module._header
        results["scores"], results["clips"] = list(module.scores), list(module.clips)[:inputs]
        results["saturated"], results["steps"] = (
            header[5],
            (header[8] << 24) + header[7] + header[1],
        )
    for key, name in _FIELDS.items():
        if name in module.__dict__:
            results[key] = list(getattr(module, name))
    if stage.get("field"):
        results["novelty"] = [module.novelty(x) for x, _ in samples]
    answers = (module.predict(x) for x, _ in samples)
    results["answers"] = [list(answer) if several else answer for answer in answers]
    results["last_answer_scores"] = list(module.scores)
    return results


def outcomes(model):
    """Of right and wrong calls, for a model or an exported module of three inputs."""
    samples = [
        [1, 2, 3], (1, True, -3), array("i", [2**31 - 1, -(2**31), 0]), [2**29, -(2**29), 0],
        memoryview(array("i", range(9)))[4:7], [1, 2], (1, 2, 3, 4), [], array("i", [1, 2]),
        array("i", range(99)), [1, 2.5, 3], [1, 2.0, 3], [1, None, 3], [1, "2", 3],
        [2**29 + 1, 0, 0],
        [0, 2**32 + 1, 0], [0, 0, -(2**70)], array("h", [1, 2, 3]), array("f", [1, 2, 3]), b"abc",
        bytes(12), bytearray(3), None, 7, 2.5, [1, float("nan"), 3], [[1], [2], [3]],
    ]  # fmt: skip
    targets = [0, 1, 2, 3, -1, 2**29 + 1, 2**32, 1.0, 0.5, None, "a", [0, 1], [0, 2**30], [0.5, 1]]
    targets.append(True if model.classes else (True, 0))
    calls = [("predict", x) for x in samples] + [("learn", x, 1) for x in samples]
    calls += [("learn", [5, 6, 7], y) for y in targets] + [("predict", [5, 6, 7])]
    if model.classes:
        calls += [(name, x) for name in ("novelty", "alarm", "blame") for x in samples]
        calls += [("confidence",)] + [("name_of", y) for y in (-2, -1, 0, 2, 3)]
    calls += [("sample_from", x) for x in ([0.5, -7.25, 1e30], [1, 2], [1, float("inf"), 2])]
    found = [_outcome(getattr(model, call[0]), call[1:]) for call in calls]
    if model.window:
        for push in (model.window.push, model.window.push_real):
            found += [(_outcome(push, [x]), list(model.window.features)) for x in samples]
    return found + [list(model.scores)]


def _outcome(call, arguments):
    try:
        result = call(*arguments)
    except (TypeError, ValueError) as error:
        return type(error).__name__
    return list(result) if isinstance(result, (array, memoryview)) else result


def step_with_the_heap_locked(module):
    import micropython

    inputs, several = len(module.features), len(module.targets) > 1
    window, judges = module.window, hasattr(module, "alarm")
    axes = len(window.axes) if window else 0
    rows = [[(at * 577 + n) ** 2 % 4001 - 2000 for at in range(inputs)] for n in range(9)]
    rows += [array("i", [2**29] * inputs), tuple([-(2**29)] * inputs)]
    readings = [[n * n * (37 + at) % 999 for at in range(axes)] for n in range(300 * bool(axes))]
    y = [1] * len(module.targets) if several else 1
    micropython.heap_lock()
    try:
        for x in rows:
            module.learn(x, y)
            module.predict(x)
            if judges:
                module.confidence()
                module.blame(x)
                module.alarm(x)
        for reading in readings:
            if window.push(reading):
                module.predict(window.features)
    finally:
        micropython.heap_unlock()


def cut_the_power(module, kind):
    """At every block write of a first save and of later ones. Returns the states then restored."""
    import vfs
    from power_cuts import BLOCK, BLOCKS, Flash

    filesystem, states = getattr(vfs, kind), []
    for _ in range(4):
        states.append(module.to_bytes())
        module.learn([9] * len(module.features), 1)

    def after_save(image, state, writes=-1, torn=0):
        vfs.mount(filesystem(flash := Flash(image)), "/flash")
        flash.writes_left, flash.torn = writes, torn
        module.from_bytes(states[state])
        try:
            module.save("/flash/m")
        except OSError:
            assert flash.cut
        vfs.umount("/flash")
        vfs.mount(filesystem(Flash(flash.data)), "/flash")
        module.reset()
        module.restore("/flash/m")
        vfs.umount("/flash")
        return flash, states.index(module.to_bytes())

    def cuts(image, old, new):
        for torn in (0, 0.3, 1):
            for writes in range(1000):
                flash, found = after_save(image, new, writes, torn)
                assert found in (old, new) and (flash.cut or found == new), (old, writes, torn)
                if not flash.cut:
                    break
                yield flash.data, found, torn

    filesystem.mkfs(blank := Flash(b"\xff" * BLOCK * BLOCKS))
    again_from = set()
    seen = {found for _, found, _ in cuts(blank.data, 0, 1)}
    for image, found, torn in cuts(after_save(blank.data, 1)[0].data, 1, 2):
        seen.add(found)
        if torn == 0.3 and found not in again_from:
            again_from.add(found)
            seen |= {again for _, again, _ in cuts(image, found, 3)}
    return sorted(seen)
