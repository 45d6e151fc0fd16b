"""Each native kernel, by name, against the portable one."""

from streams import LIMIT, SHAPES, Random, draw, model_of

FORMATS = ({}, {"input_bits": 16, "rate": 2**-6}, {"input_bits": 4, "weight_bits": 11})


def compare_models(kernel, steps, shapes=SHAPES, formats=FORMATS):
    """Returns how many values saturated, to show that the extremes were reached."""
    saturated, answers = 0, []
    for shape in shapes:
        for form in formats[: 2 if "curves" in shape else None]:  # which need 7 bits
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
