"""Dates in filters, and dates that a question names."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import NamedTuple

from index.api.errors import BadRequest
from parsers.shapes.times import in_zone, is_ambiguous_date, parse_moment, parse_time

_EARLIEST, _LATEST = 1.0, 253_402_300_799.0
_UNIT_DAYS = {
    "min": 1 / 1440,
    "minute": 1 / 1440,
    "h": 1 / 24,
    "hour": 1 / 24,
    "d": 1,
    "day": 1,
    "w": 7,
    "week": 7,
    "mo": 30,
    "month": 30,
    "y": 365,
    "year": 365,
}
_AGO = re.compile(rf"(?:last |past )?(\d{{1,4}}) ?({'|'.join(_UNIT_DAYS)})s?(?: ago)?")
_PERIOD = re.compile(r"(this|last|past) (week|month|year)")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_ORDINAL = r"(?:st|nd|rd|th)?\b"
_SPELLED = re.compile(
    rf"\b(?:(?P<before>\d\d?){_ORDINAL} (?:of )?)?{_MONTH}"
    rf"(?: (?P<after>\d\d?){_ORDINAL})?(?:,? ?(?P<year>(?:19|20)\d\d)\b)?"
)
_BEFORE_A_MONTH = ("in ", "of ", "during ", "last ")
_NAMED = re.compile(
    r"\b(?:\d{4}-\d\d-\d\d|yesterday|today|(?:last|this) (?:week|month|year)"
    r"|last \w+day|\d+ days? ago)\b"
)


class TimeRange(NamedTuple):
    """Unix seconds, both ends included."""

    start: float
    end: float


def _seconds(moment: datetime) -> float:
    """People write 1970 or 9999 for "no limit", and no session lies beyond those."""
    return in_zone(moment, None) or (_EARLIEST if moment.year <= 1970 else _LATEST)


def _days(midnight: datetime, count: int) -> TimeRange:
    """Days are counted on the wall clock, where one may have 23 or 25 hours."""
    start = _seconds(midnight)
    if midnight.year == datetime.max.year:
        return TimeRange(start, _LATEST)
    return TimeRange(start, _seconds(midnight + timedelta(days=count)) - 0.001)


def _month(year: int, month: int) -> TimeRange:
    return _days(datetime(year, month, 1), monthrange(year, month)[1])


def _year(year: int) -> TimeRange:
    return TimeRange(_month(year, 1).start, _month(year, 12).end)


def filter_range(text: str, name: str) -> TimeRange:
    """A bare date is the whole local day; `last month` is that calendar month."""
    with suppress(ValueError):
        if found := _range(text.strip()):
            return found
    cause = "could be day first or month first" if is_ambiguous_date(text) else "is not a date"
    raise BadRequest(
        f"{name}: {text[:60]!r} {cause}. Use 2026-03-01, an ISO timestamp, 7d, "
        "yesterday or last month."
    )


def _range(text: str) -> TimeRange | None:
    lowered = " ".join(text.lower().split())
    now = datetime.now()
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if lowered == "today":
        return _days(today, 1)
    if lowered == "yesterday":
        return _days(today - timedelta(days=1), 1)
    if (weekday := lowered.removeprefix("last ")) in _WEEKDAYS:
        return _days(
            today - timedelta(days=(today.weekday() - _WEEKDAYS.index(weekday)) % 7 or 7), 1
        )
    if ago := _AGO.fullmatch("0d" if lowered == "now" else lowered):
        moment = now.timestamp() - int(ago[1]) * _UNIT_DAYS[ago[2]] * 86400
        return TimeRange(moment, moment)
    if period := _PERIOD.fullmatch(lowered):
        if period[1] == "past":
            return _range(f"1 {period[2]}")
        back = 1 if period[1] == "last" else 0
        if period[2] == "week":
            return _days(today - timedelta(days=today.weekday() + 7 * back), 7)
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        return _month(year, month + 1) if period[2] == "month" else _year(today.year - back)
    if whole := re.fullmatch(r"((?:19|[2-9]\d)\d\d)(?:[-/](\d\d?))?", lowered):
        return _month(int(whole[1]), int(whole[2])) if whole[2] else _year(int(whole[1]))
    if (spelled := _SPELLED.fullmatch(lowered)) and spelled["year"]:
        return _spelled_range(spelled, int(spelled["year"]))
    if (written := parse_moment(text)) is None:
        stamp = parse_time(text)
        return TimeRange(stamp, stamp) if stamp else None
    if re.search(r"\d(:|t)\d|\d ?[ap]m", lowered) or written.time() != time.min:
        return TimeRange(_seconds(written), _seconds(written))
    return _days(written, 1)


def _spelled_range(date: re.Match[str], year: int) -> TimeRange:
    month = [name[:3] for name in _MONTHS].index(date["month"][:3]) + 1
    day = date["before"] or date["after"]
    return _days(datetime(year, month, int(day)), 1) if day else _month(year, month)


def named_ranges(question: str) -> list[TimeRange]:
    """A date without its year could be in any of the last ten."""
    lowered = question[:1000].lower()
    ranges: list[TimeRange | None] = []
    for date in _SPELLED.finditer(lowered):
        # Alone, "may" and "march" are verbs.
        if date[0] != date["month"] or lowered.endswith(_BEFORE_A_MONTH, 0, date.start()):
            now = datetime.now().year
            for year in [int(date["year"])] if date["year"] else range(now - 10, now + 1):
                # Not every year has a 29 February, and none has a 30th.
                with suppress(ValueError):
                    ranges.append(_spelled_range(date, year))
    for named in _NAMED.findall(lowered):
        with suppress(ValueError):
            ranges.append(_range(named))
    return list(filter(None, ranges))
