import json

import pytest

from support.interpreters import run_on


def learn_on(*flash):
    """The waits between saves in minutes, and the daily erases of the sector that has most."""
    printed = run_on("unix-1.28", f"import wear_checks; print(wear_checks.run(*{flash}))")
    saves, erases = json.loads(printed.splitlines()[-1])
    return [later - earlier for earlier, later in zip([0, *saves], saves, strict=False)], erases


@pytest.mark.parametrize(
    ("flash", "first_waits", "endurance", "years"),
    [
        (("VfsFat", 512, 16384), [15, 30, 60, 120, 240, 480], 10_000, 4.5),
        (("VfsFat", 4096, 4096), [15, 30, 60], 100_000, 5.5),
    ],
    ids=["stm32", "external"],
)
def test_fat_lasts_for_years(flash, first_waits, endurance, years):
    waits, erases = learn_on(*flash)
    count = len(first_waits)
    assert waits[:count] == first_waits and set(waits[count:]) == {first_waits[-1]}
    assert endurance / erases / 365 > years


def test_littlefs_keeps_the_quick_pace_only_where_it_can_level():
    assert set(learn_on("VfsLfs2", 4096, 4096)[0]) == {15}
    assert learn_on("VfsLfs2", 512, 16384)[0][-1] == 480


def test_a_pace_that_is_given_is_kept():
    assert set(learn_on("VfsFat", 512, 16384, 1200)[0]) == {20}


@pytest.mark.parametrize(
    ("flash", "daily"),
    [(("VfsFat", 512, 16384), 3), (("VfsFat", 4096, 4096), 24), (("VfsLfs2", 4096, 4096), 96)],
)
def test_endless_spells_of_lessons_settle_at_the_same_pace(flash, daily):
    waits = learn_on(*flash, None, "teach")[0]
    assert set(waits[:16]) == {5} and set(waits[-3:]) == {1440 // daily}
    assert len(waits) <= 2 * daily + 64
