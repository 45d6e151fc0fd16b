"""Each native kernel, by name, against the portable one."""

from array import array

from streams import LIMIT, SHAPES, Random, draw, model_of

from qceptron_core.runtime import fastest

FORMATS = ({}, {"input_bits": 16, "rate": 2**-6}, {"input_bits": 4, "weight_bits": 11})


def compare_models(kernel, steps, shapes=SHAPES, formats=FORMATS):
    """Returns how many values saturated, to show that the extremes were reached."""
    saturated, answers = 0, []
    for shape in shapes:
        for form in formats:
            random = Random(steps)
            native, portable = (model_of(shape, kernel=k, **form) for k in (kernel, "portable"))
            assert native.kernel == kernel
            for step in range(steps):
                if step == steps // 2:
                    for index in range(*native.spans["learned"]):
                        native.words[index] = portable.words[index] = random.edgy(LIMIT - 1)
                x, y = draw(native, random, LIMIT if step % 3 else 3000)
                x[0] = (x[0], (1 << 31) - 1, -(1 << 31))[step % 7 % 3]
                for model in (native, portable):
                    model.learn(x, y)
                    answers.append(model.predict(x))
                assert answers[-1] == answers[-2], (shape, form, step)
                assert native.checksum() == portable.checksum(), (shape, form, step)
            assert bytes(native.words) == bytes(portable.words)
            saturated += native.saturated
    return saturated


def compare_wire(rounds):
    native, portable = fastest("wire_viper")[1], fastest("wire_portable")[1]
    random = Random(rounds)
    for _ in range(rounds):
        line = bytes(
            (35, 131, 9, random.between(128, 255))[min(random.between(0, 20), 3)] for _ in range(40)
        )
        columns = array("i")
        for _ in range(6):
            columns.extend(array("i", (-random.between(0, LIMIT), random.between(0, 30))))
        number, results = random.edgy(2 * LIMIT - 1), []
        for kernel in (native, portable):
            frame, row = bytearray(64), array("i", bytes(24))
            stop = kernel.collect(frame, line, 0, 40)
            kernel.put(frame, 50, number)
            kernel.unpack(line, 3, columns, row, 6)
            results.append((stop, frame, list(row), kernel.get(line, 7), kernel.crc24(line, 40)))
        assert results[0] == results[1]
    return rounds
