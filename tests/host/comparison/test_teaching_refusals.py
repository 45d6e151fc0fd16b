import pytest

import qceptron
from qceptron.errors import InputError


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "level"}, "a quantity"),
        ({"target": ["side", "odd"]}, "one target, not 2"),
        ({"target": "side", "rehearsal": 0}, "leave out --rehearsal 0"),
    ],
)
def test_a_refusal_to_teach_names_its_cause(tmp_path, options, cause):
    rows = [f"{i},{i * 0.37:.2f},{i // 30},{i % 2}\n" for i in range(60)]
    path = tmp_path / "log.csv"
    path.write_text("x,level,side,odd\n" + "".join(rows))
    with pytest.raises(InputError, match=cause):
        qceptron.compare(path, teach=True, epochs=1, **options)
