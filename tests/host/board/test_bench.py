import pytest

import qceptron
from qceptron.board.timing import default_classifier
from qceptron_core import Perceptron
from qceptron_device import bench
from qceptron_device.float_models import FloatClassifier
from support.samples import blobs, plane


def test_it_times_the_default_classifier(cli):
    [timing] = cli("bench --inputs 2 --classes 4 --json").json["timings"]
    assert (timing["inputs"], timing["classes"]) == (2, 4)
    assert all(figure > 0 for name, figure in timing.items() if name.endswith("_us"))


def test_it_times_a_given_model_and_leaves_out_what_that_lacks(cli):
    qceptron.train(*plane(), hidden=2, epochs=1, output="m.qcp")
    [timing] = cli("bench --model m.qcp --json").json["timings"]
    lacking = {name for name, figure in timing.items() if figure is None and name.endswith("_us")}
    assert lacking == {"teach_us", "float_learn_us", "float_predict_us"} and timing["inputs"] == 3


def test_a_model_without_a_memory_is_measured_without_one(micropython):
    small, large = (qceptron.train(*blobs(), epochs=1, rehearsal=n).model for n in (0, 16))
    sizes = [qceptron.bench("micropython", model=m).timings[0].bytes for m in (small, large)]
    assert sizes[1] - sizes[0] > 2 * len(large.memory)


@pytest.mark.parametrize("options", ["--classes 1", "--inputs 0", "--model m.qcp --inputs 4"])
def test_bad_options_are_refused(cli, options):
    done = cli("bench", options)
    assert done.status == 2 and options.split()[0] in done.err


@pytest.mark.parametrize("classes", [0, 2, 10])
def test_every_timed_step_changes_every_row_of_weights(classes):
    model = default_classifier(4, classes) if classes else Perceptron(4, rule="lms")
    x = bench.sample_for(model)
    for step in range(300):
        before = list(model.span("weights")[::5])
        model.learn(x, bench.target_for(model, step))
        assert all(a != b for a, b in zip(before, model.span("weights")[::5], strict=True))
    assert not model.clipped and not model.saturated


@pytest.mark.parametrize(("outputs", "labels"), [(1, (0, 1)), (3, (2, 1))])
def test_the_float_rival_learns(outputs, labels):
    model, samples = FloatClassifier(2, outputs), ([1.0, -1.0], [1.0, 1.0])
    for step in range(50):
        model.learn(samples[step % 2], labels[step % 2])
    assert tuple(map(model.predict, samples)) == labels
