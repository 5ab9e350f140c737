"""The history at a glance: its sources, its projects, and how many sessions each period had."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any, Literal

from dateutil.relativedelta import relativedelta
from msgspec.structs import astuple, replace

from index.folders import project_of
from index.reading.listing import listed
from index.requests import Filters
from index.sight import Condition, date_range, filtered
from index.store.database import Store

Unit = Literal["day", "week", "month"]

_FEWEST_PERIODS, _MOST_PERIODS = 30, 72
# A source with a broken clock must not stretch the chart back to 1970.
_EARLIEST = datetime(2015, 1, 1).timestamp()


@dataclass
class Period:
    """Local days, both included. `counts` has the sessions of each source that were under way."""

    first: date
    last: date
    counts: Counter[str]
    is_chosen: bool


@dataclass
class Activity:
    """Each part leaves out its own filter, so that it shows what else could be chosen."""

    sources: dict[str, int]
    projects: Counter[str]
    unit: Unit
    periods: list[Period]


def activity(
    store: Store, sight: Condition, filters: Filters, with_periods: bool = True
) -> Activity:
    def select(columns: str, wanted: Filters, ending: str = "") -> list[Any]:
        condition = filtered(listed(sight), wanted)
        return store.execute(
            f"SELECT {columns} FROM sessions WHERE {condition.sql} {ending}", condition.values
        ).fetchall()

    def counts(column: str, wanted: Filters) -> dict[str, int]:
        return dict(select(f"{column}, count(*)", wanted, "GROUP BY 1 ORDER BY 2 DESC, 1"))

    # Sources that the filters leave empty are named too, so that the choices keep their places.
    sources = counts("source", Filters())
    if any(astuple(other_filters := replace(filters, source=None))):
        sources = dict.fromkeys(sources, 0) | counts("source", other_filters)
    projects: Counter[str] = Counter()
    for folder, count in counts("folder", replace(filters, working_dir=None)).items():
        if folder:
            projects[project_of(folder)] += count
    undated = replace(filters, after_date=None, before_date=None)
    spans = select("source, created_at, updated_at", undated) if with_periods else []
    return Activity(sources, projects, *_periods(spans, *date_range(filters)))


def _periods(
    spans: list[tuple[str, float, float]], after: float | None, before: float | None
) -> tuple[Unit, list[Period]]:
    """A session counts in every period that it spans, which is how a listing filters it."""
    now = datetime.now().timestamp()
    times = [min(moment, now) for _, *span in spans for moment in span if moment > _EARLIEST]
    if not times:
        return "day", []
    unit, days = _boundaries(date.fromtimestamp(min(times)), date.fromtimestamp(max(times)))
    edges = [datetime.combine(day, time()).timestamp() for day in days]
    periods = [
        Period(
            first,
            following - timedelta(days=1),
            Counter(),
            (after, before) != (None, None) and (after or 0) < end and start <= (before or end),
        )
        for (first, start), (following, end) in pairwise(zip(days, edges, strict=True))
    ]
    for source, created, updated in spans:
        start = max(bisect_right(edges, created) - 1, 0)
        for period in periods[start : bisect_right(edges, updated)]:
            period.counts[source] += 1
    return unit, periods


def _boundaries(first: date, last: date) -> tuple[Unit, list[date]]:
    """The finest unit that fits, and the day each period starts, with the day after the last."""
    choices: list[tuple[Unit, date, relativedelta]] = [
        ("day", last, relativedelta(days=1)),
        ("week", last - timedelta(days=last.weekday()), relativedelta(weeks=1)),
        ("month", last.replace(day=1), relativedelta(months=1)),
    ]
    unit, latest, step = next(
        (each for each in choices if each[1] - each[2] * (_MOST_PERIODS - 1) <= first), choices[-1]
    )
    days = [latest + step, latest]
    while len(days) <= _MOST_PERIODS and (days[-1] > first or len(days) <= _FEWEST_PERIODS):
        days.append(days[-1] - step)
    return unit, days[::-1]
