"""A range of days, as a query gives it."""

from datetime import date

from pydantic import BaseModel, Field, ValidationInfo, field_validator


class Days(BaseModel, extra="forbid"):  # A mistyped filter must not pass for none.
    first: date | None = Field(None, alias="from", description="The first day, in the desk's time zone.")
    last: date | None = Field(None, alias="to", description="The last day, which is included.")

    @field_validator("last")
    @classmethod
    def _is_in_order(cls, last: date | None, info: ValidationInfo) -> date | None:
        if last and last < (info.data.get("first") or date.min):
            raise ValueError("The last day is before the first")
        return last
