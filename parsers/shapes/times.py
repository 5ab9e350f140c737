"""Times as programs and people write them."""

import re
import time
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any

_YEAR_9999 = 253_402_214_400
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}(?!\d)")


def parse_time(value: Any, zone: tzinfo | None = UTC) -> float | None:
    """Unix seconds, or None when `value` is no time or could be two (01/02/2026).

    A time that names no zone is in `zone`; None means the local one.
    """
    if isinstance(value, str):
        try:
            return _in_zone(datetime.fromisoformat(value), zone)
        except (ValueError, OverflowError, OSError):
            return _spelled(value.strip(), zone)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < 1e21:
        # Milli-, micro- and nanoseconds: as seconds they would lie past the year 2286.
        while value > 1e10:
            value /= 1000
        return float(value)
    return None


def is_ambiguous_date(text: str) -> bool:
    """Whether day and month could be read either way round. Dotted dates put the day first."""
    date = _NUMERIC_DATE.search(text)
    if date is None or "." in date[0]:
        return False
    first, second = int(date[1]), int(date[2])
    return first != second and max(first, second) <= 12


def _in_zone(moment: datetime, zone: tzinfo | None) -> float | None:
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    return seconds if 0 < seconds < _YEAR_9999 else None


def _spelled(text: str, zone: tzinfo | None) -> float | None:
    if re.fullmatch(r"\d{9,19}(\.\d+)?", text):
        return parse_time(float(text))
    if len(text) > 80 or is_ambiguous_date(text):
        return None
    from dateutil import parser

    date = _NUMERIC_DATE.search(text)
    day_first = date is not None and "." in date[0]
    try:
        # Two defaults show whether the text gives the whole date itself.
        first, second = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        return _in_zone(first, zone) if first == second else None
    except (ValueError, OverflowError, OSError):
        return None


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"{name} names more than one zone")
    return offset


@lru_cache(maxsize=1024)
def iso(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
