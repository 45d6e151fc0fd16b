import pytest

from support.interpreters import run_on

CHECKS = [
    "a_refused_step_costs_no_later_ones",
    "a_full_flash_stops_nothing",
    "a_failed_replacement_leaves_no_copy",
    "a_deleted_model_stays_deleted",
    "a_second_learner_takes_over_whole",
    "a_second_learner_respects_a_deleted_or_replaced_file",
    "a_second_learner_is_refused_if_the_first_cannot_save",
]


@pytest.mark.parametrize("filesystem", ["VfsLfs2", "VfsFat"])
@pytest.mark.parametrize("check", CHECKS)
def test_on_a_real_filesystem(check, filesystem):
    run_on("unix-1.28", f"import storage_checks; storage_checks.run({check!r}, {filesystem!r})")
