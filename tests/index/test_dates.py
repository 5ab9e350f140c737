"""Dates in filters, at the ends of the calendar and where clocks change."""

import time
from datetime import datetime

import pytest

from index.selection.dates import filter_range, named_ranges
from tests.support.transcripts import Transcript

LONG_AGO = ["1970", "1970-01-01", "1970-01-02", "1970-01-01T00:00:00Z", "1969-12-31", "0001-01-01"]
FAR_AHEAD = ["9999", "9999-12", "9999-12-31", "9999-12-31T23:59:59Z", "3001-01-01", "31 Dec 9999"]


@pytest.mark.parametrize(("early", "late"), list(zip(LONG_AGO, FAR_AHEAD, strict=True)))
def test_the_ends_of_the_calendar_are_dates_like_any_other(home, tools, early, late):
    session = Transcript(home).user("walrus")
    for find in (tools.listed, lambda **dates: tools.found("walrus", **dates)):
        assert find(after_date=early, before_date=late) == [session.id]
        assert find(before_date=early) == find(after_date=late) == []


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="a process cannot change its zone here")
@pytest.mark.parametrize(
    ("zone", "day", "start", "end"),
    [
        ("America/Santiago", "2025-09-07", "2025-09-07T04:00Z", "2025-09-08T03:00Z"),
        ("America/Santiago", "2025/9/6", "2025-09-06T04:00Z", "2025-09-07T04:00Z"),
        ("America/Santiago", "5 April 2025", "2025-04-05T03:00Z", "2025-04-06T04:00Z"),
        ("America/Havana", "2025-11-02", "2025-11-02T04:00Z", "2025-11-03T05:00Z"),
    ],
)
def test_a_day_is_whole_where_clocks_change_at_midnight(monkeypatch, zone, day, start, end):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        found = filter_range(day, "before_date")
    time.tzset()
    assert found.start == datetime.fromisoformat(start).timestamp()
    assert 0 < datetime.fromisoformat(end).timestamp() - found.end < 0.01


@pytest.mark.parametrize(
    ("question", "day"),
    [
        ("the outage on 29 February", f"{datetime.now().year // 4 * 4}-02-29"),
        ("was it 31 April or 1 May 2025", "2025-05-01"),
    ],
)
def test_a_day_that_does_not_exist_costs_a_question_no_other_date(question, day):
    assert filter_range(day, "after_date") in named_ranges(question)
