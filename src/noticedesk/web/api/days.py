"""A range of days, as a query gives it."""

from datetime import date

from pydantic import BaseModel, Field, ValidationInfo, field_validator

from noticedesk.core.values import Day


class Days(BaseModel, extra="forbid"):  # A mistyped filter must not pass for none.
    first: date | None = Field(None, alias="from", description="The first day, in the desk's time zone.")
    last: date | None = Field(None, alias="to", description="The last day, which is included.")

    @field_validator("first", "last", mode="before")
    @classmethod
    def _is_written_as_a_day(cls, text: str | None) -> date | None:
        """Pydantic would take a number for the seconds since 1970."""
        return None if text is None else Day.parse(text).date

    @field_validator("last")
    @classmethod
    def _is_in_order(cls, last: date | None, info: ValidationInfo) -> date | None:
        if last and last < (info.data.get("first") or date.min):
            raise ValueError("The last day is before the first")
        return last
