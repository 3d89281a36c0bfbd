"""What the times in a stream's blocks mean."""

from dataclasses import dataclass
from datetime import datetime, timedelta

_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Clock:
    """Dates are held as seconds since 1970, and numbers as they were written."""

    dates: bool = False  # whether the column holds dates, not numbers
    per_second: int | None = None  # 1 for dates, 1,000 for milliseconds since 1970; None if unknown
    simultaneous: bool = True  # whether rows that share a time are kept from each other's labels

    def date(self, time: float) -> datetime | None:
        """The time as a date, in UTC if it had a zone. None if the times are plain numbers."""
        if self.per_second is None:
            return None
        try:
            return _EPOCH + timedelta(seconds=float(time) / self.per_second)
        except (OverflowError, ValueError):
            return None

    def text(self, time: float) -> str:
        """For a sentence: "2024-01-31", "2024-01-31 18:30:00", or the plain number."""
        date = self.date(time)
        if date is None:
            return f"{time:.15g}"
        return date.isoformat(" ", "seconds").removesuffix(" 00:00:00")
