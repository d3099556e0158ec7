"""Counts over time, as bars."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from noticedesk.services.compliance.guard_counts import Counts
from noticedesk.services.periods import Period

_MOST_BARS = 31


@dataclass
class Bar:
    first: date
    hits: int = 0
    overrides: int = 0


@dataclass(frozen=True)
class Chart:
    days_per_bar: int
    bars: list[Bar]

    @property
    def top(self) -> int:
        return max(4, *(max(bar.hits, bar.overrides) for bar in self.bars))


def chart_of(by_day: Counts, period: Period) -> Chart:
    hits, overrides = (
        totals_of(Counter({date.fromisoformat(day): count for day, count in counts.items()}), period)
        for counts in (by_day.hits, by_day.overrides)
    )
    return Chart(days_per_bar(period), [Bar(first, hits[first], overrides[first]) for first in hits])


def days_per_bar(period: Period) -> int:
    return (period.last - period.first).days // _MOST_BARS + 1


def totals_of(by_day: Counter[date], period: Period) -> dict[date, int]:
    """By each bar's first day."""
    step = days_per_bar(period)
    firsts = [period.first + timedelta(days=start) for start in range(0, (period.last - period.first).days + 1, step)]
    totals = dict.fromkeys(firsts, 0)
    for day, count in by_day.items():
        totals[firsts[(day - period.first).days // step]] += count
    return totals
