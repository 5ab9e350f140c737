"""`python -m benchmarks.endurance kills` runs the same with 200 kills."""

from tests.support.kills import kill_and_check


def test_kills_leave_what_a_clean_build_gives_and_every_acknowledged_save(home, tmp_path):
    assert kill_and_check(home, tmp_path / "clean", kills=6, seed=1) > 0
