"""Lays out the chart of activity as stacked bars, each a link to its period's sessions."""

from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

from index.api.activity import Activity, Period, PeriodLength
from mcp_server.viewer.addresses import ListAddress
from mcp_server.wording import counted, day_name, source_name

_TICKS = 6
# In hundredths, so that one session beside a thousand can be seen.
_SHORTEST_BAR = 6


class Band(NamedTuple):
    """One source's part of a bar, in hundredths of the chart's height, from its top."""

    source: str
    top: float
    height: float


@dataclass
class Bar:
    bands: list[Band]
    description: str
    address: str
    tick: str
    is_chosen: bool


def bars_of(activity: Activity, asked: ListAddress) -> list[Bar]:
    periods = activity.periods
    tallest = max((period.counts.total() for period in periods), default=0)
    tick_every = ceil(len(periods) / _TICKS)
    bars, ticked_year = [], None
    for number, period in enumerate(periods):
        counts = {name: period.counts[name] for name in activity.sources if period.counts[name]}
        bands, top = [], 100.0
        total = period.counts.total()
        for source, count in counts.items():
            height = max(100 * total / tallest, _SHORTEST_BAR) * count / total
            top -= height
            bands.append(Band(source, round(top, 2), round(height, 2)))
        lines = [f"{_name(period, activity.unit)}: {counted(total, 'session')}"]
        lines += [f"{source_name(source)}: {count:,}" for source, count in counts.items()]
        has_tick = number % tick_every == 0 and len(periods) - number > tick_every // 2
        tick = ""
        if has_tick:
            tick = _tick(period.first, periods[-1].last - periods[0].first, ticked_year)
            ticked_year = period.first.year
        bars.append(Bar(bands, "\n".join(lines), _address(period, asked), tick, period.is_chosen))
    return bars


def _address(period: Period, asked: ListAddress) -> str:
    """The bar that is the filter takes the filter off."""
    days = str(period.first), str(period.last)
    after, before = (None, None) if days == (asked.after_date, asked.before_date) else days
    return asked.but(after_date=after, before_date=before)


def _name(period: Period, unit: PeriodLength) -> str:
    if unit == "month":
        return f"{period.first:%B %Y}"
    return f"Week of {day_name(period.first)}" if unit == "week" else day_name(period.first)


def _tick(day: date, whole_span: timedelta, ticked_year: int | None) -> str:
    if whole_span.days > 270:
        return f"{day:%b %Y}"
    return day_name(day).removesuffix(f" {ticked_year}")
