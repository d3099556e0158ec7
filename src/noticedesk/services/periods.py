"""The range of days that a report, a compliance page or an export is about."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from sqlalchemy import ColumnElement

from noticedesk.services.access import RejectedError
from noticedesk.services.desk import Desk
from noticedesk.store.tables import AuditEntry

_EARLIEST, _LATEST = date(1, 1, 2), date(9999, 12, 30)  # The calendar's very ends may not exist in UTC.


@dataclass(frozen=True)
class Period:
    """Days in a time zone, the last one included."""

    first: date
    last: date
    zone: tzinfo = UTC

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise RejectedError("The first day is after the last.", "first")

    @property
    def bounds(self) -> tuple[datetime, datetime]:
        first, last = (min(max(day, _EARLIEST), _LATEST) for day in (self.first, self.last))
        return datetime.combine(first, time.min, self.zone), datetime.combine(last, time.max, self.zone)

    @property
    def entries(self) -> ColumnElement[bool]:
        return AuditEntry.at.between(*self.bounds)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


def period_for(desk: Desk, first: date | None, last: date | None) -> Period:
    """By default it ends today, and is 30 days long."""
    last = last or desk.today()
    return Period(first or last - min(timedelta(days=29), last - date.min), last, desk.settings.zone)
