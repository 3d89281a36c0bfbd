"""Choosing the time column of a table for which none is named."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.streams.clock import Clock
from kappaplus.streams.columns.cells import Cells, as_array
from kappaplus.streams.columns.dates import TimeReader, rough_dates
from kappaplus.streams.columns.roles import Roles, listing
from kappaplus.streams.order import names
from kappaplus.streams.order.candidates import panel_column, time_columns, time_of_day_column
from kappaplus.streams.order.column import DAY, Survey, TimeColumn, may_end_in_years, studied_reader
from kappaplus.streams.order.names import Claim
from kappaplus.streams.table import RawTable, Rows
from kappaplus.streams.views import cut

_ROUGH_ROWS = 300


@dataclass
class Candidate:
    """A column that could be the time, and what reading it showed."""

    time: TimeColumn
    claim: Claim
    clock: Clock = field(default_factory=Clock)
    survey: Survey = field(default_factory=Survey)
    fault: InputError | None = None  # at its first cell that is no time
    guessed: bool = False  # whether nothing shows if the day or the month comes first
    coded: bool = False  # whether it holds numbers that may be dates with the year last
    misdated: bool = False  # see Survey.is_misdated

    @property
    def in_order(self) -> bool:
        return self.misdated or not self.survey.steps_back


def choose_time(
    table: RawTable, roles: Roles, sample: Rows, date_format: str | None
) -> Candidate | None:
    """The column that is plainly the row's time, if any. Asks where the order is in doubt.

    A table that can be read only once is judged by its sample.
    """
    candidates = _without_coarser(_candidates(table, roles, sample, date_format), sample)
    if not candidates:
        return None
    wanted = {column for each in candidates for column in each.time.columns}
    for rows in table.read(wanted) if table.repeatable else [sample]:
        for each in candidates:
            _add(each, rows)
    for each in candidates:
        if each.fault and not each.survey.rows:
            each.survey.steps_back = _rough_steps_back(sample.cells[each.time.column])
        elif roles.entity is None and each.survey.is_misdated(each.clock, each.coded):
            times = each.time.read(sample).values
            each.misdated = panel_column(table, sample, roles.free_in(sample), times) is None
    if table.repeatable:  # the date of an export, which is the same in every row, orders nothing
        candidates = [each for each in candidates if each.fault or each.survey.changes > 1]
    candidates = [each for each in candidates if each.in_order or each.claim < Claim.IF_IN_ORDER]
    return _chosen(table.name, candidates) if candidates else None


def _chosen(table: str, candidates: list[Candidate]) -> Candidate:
    strongest = min(each.claim for each in candidates)
    if ordered := [each for each in candidates if each.claim == strongest and each.in_order]:
        return min(ordered, key=lambda each: (each.fault is not None, each.survey.changes))
    if len(candidates) == 1 and candidates[0].coded:
        name = candidates[0].time.name
        raise InputError(
            f"{table}: the rows are not in order of {name}, whose numbers may be dates with the "
            f"year last. State their form with --date-format, such as %d%m%Y. To go by the numbers "
            f"pass --time {name}, and to keep the order that the rows have, --drop {name}."
        )
    if len(candidates) == 1 and strongest < Claim.UNKNOWN:
        return candidates[0]
    first = next(each.time.name for each in candidates if each.claim == strongest)
    if len(candidates) == 1:
        raise InputError(
            f"{table}: the rows are not in order of {first}. If that is when each row happened, "
            f"pass --time {first}. To keep the order that they have, pass --drop {first}."
        )
    raise InputError(
        f"{table}: the rows are not in order of {first}, and several columns could be their time "
        f"({listing([each.time.name for each in candidates])}). Name one with --time. To keep the "
        "order that the rows have, name them all with --drop."
    )


def _candidates(
    table: RawTable, roles: Roles, sample: Rows, date_format: str | None
) -> list[Candidate]:
    free = roles.free_in(sample)
    claims = time_columns(table, sample, free, roles.entity)
    # Whoever drops the timestamp wants the file's order, not that of some lesser date.
    dropped = [names.claim(name) for name in roles.dropped if names.names_instants(name)]
    weakest = min(dropped, default=Claim.NONE)
    time_of_day = time_of_day_column(table, sample, free) if claims else None
    return [
        _candidate(table, sample, column, claim, time_of_day, date_format)
        for column, claim in claims.items()
        if claim <= weakest
    ]


def _candidate(
    table: RawTable,
    sample: Rows,
    column: int,
    claim: Claim,
    time_of_day: int | None,
    date_format: str | None,
) -> Candidate:
    reader = TimeReader(date_format=date_format)
    try:
        reader = studied_reader(table, sample, [column], date_format)
        time = TimeColumn(table, column, reader)
        if reader.dates and not np.nansum(time.read(sample).values % DAY):
            time = TimeColumn(table, column, reader, time_of_day)
        coded = not reader.dates and may_end_in_years(time.read(sample).values)
        return Candidate(time, claim, time.clock(sample), coded=coded)
    except InputError as fault:
        candidate = Candidate(TimeColumn(table, column, reader), claim, fault=fault)
    # Where either the day or the month may come first, a guess may yet show the rows in order.
    for telling_date in ("01/13/2000", "13/01/2000"):
        reader = TimeReader()
        reader.study([telling_date])
        with suppress(InputError):
            times = (time := TimeColumn(table, column, reader)).read(sample)
            candidate.time, candidate.guessed = time, True
            if (times.steps() >= 0).all():
                break
    return candidate


def _add(candidate: Candidate, rows: Rows) -> None:
    """Cells that are no times count as missing, so that the rest can still show the order."""
    try:
        candidate.survey.add(candidate.time.read(rows))
    except InputError as fault:
        candidate.fault, candidate.guessed = candidate.fault or fault, False
        if rows.count > 1 and candidate.survey.missing < 100 and not candidate.survey.steps_back:
            _add(candidate, rows.head(rows.count // 2))
            _add(candidate, cut(rows, rows.count // 2))
        else:
            candidate.survey.missing += rows.count


def _rough_steps_back(cells: Cells) -> int:
    """For dates in an unknown format. A few count as none, since the reading may be at fault."""
    dates = rough_dates(text for text in as_array(cells[:_ROUGH_ROWS]).to_pylist() if text)
    back = sum(later < earlier for earlier, later in pairwise(dates))
    return back if back > 2 + len(set(dates)) // 10 else 0


def _without_coarser(candidates: list[Candidate], sample: Rows) -> list[Candidate]:
    """Leaves out a column that repeats another, or only gives its day."""
    seconds = {}
    for place, each in enumerate(candidates):
        if len(candidates) > 1 and each.clock.per_second and not each.fault:
            with suppress(InputError):
                seconds[place] = each.time.read(sample).values / each.clock.per_second
    for place, own in list(seconds.items())[::-1]:
        for other, finer in seconds.items():
            if other != place and any(np.array_equal(own, t) for t in (finer, finer // DAY * DAY)):
                candidates[other].claim = min(candidates[other].claim, candidates[place].claim)
                del seconds[place]
                candidates[place].claim = Claim.NONE
                break
    return [each for each in candidates if each.claim < Claim.NONE]
