"""What the name of a column says about its part in the order of the rows."""

import re
from collections.abc import Hashable
from enum import IntEnum

TURN = "turn"  # in a file of predictions, the column with each row's place in the run


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD, _HUMP = re.compile(r"[^\W\d_]+|\d+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
_INSTANTS = _set("timestamp tstamp datetime date ts unixtime")
_HINTS_OF_TIME = _INSTANTS | _set("time at day dt ds epoch unix when created logged recorded")
_STEPS = _set("time t step timestep tick day week month quarter year hour period round")
_OTHER_TIME_WORDS = _set(
    "dt ds when moment stamp at on epoch unix utc gmt local s sec secs seconds ms millis us ns "
    "index idx unnamed 0 of the dteday datum zeit zeitstempel fecha hora data"
)
_EVENTS = _set(
    "event row record recorded log logged created creation predicted prediction pred scored score "
    "scoring inference served request requested transaction trans txn tx order invoice purchase "
    "sale sales sold observed observation obs measured measurement reading sample sampled snapshot "
    "report reported occurred received sent posted visit session click trade business calendar as"
)
_ATTRIBUTES = re.compile(
    r"dob|born|birth.*|sign(up|ed)?|join.*|regist.*|enrol.*|hire.*|member.*|account|founded|built|"
    r"releas.*|manufactur.*|install.*|establish.*|incorporat.*|construct.*|"
    r"contract|subscri.*|policy|customer|employ.*|"
    r"expir.*|due|deadline|until|since|first|last|prev.*|next|renew.*|"
    r"label.*|known|resolved|outcome|feedback|chargeback|truth"
)
_NUMBERING = _set("id no nr num number key block")
_PARTS_OF_A_DAY = _set("hour hr hh period slot interval shift halfhour minute second time")
_ROW_COUNTERS = re.compile(
    r"(row|record|line|request|req|event|transaction|txn|prediction|log)? ?"
    r"(row|id|idx|index|no|num|number|seq|sequence|step)|unnamed 0|"
)
_ENTITIES = _set("id store shop user customer client station sensor device site machine patient")


class Claim(IntEnum):
    """How strongly a name says that a column of dates is the row's own time, strongest first."""

    BARE = 0  # timestamp, date
    EVENT = 1  # created_at, order_date
    UNKNOWN = 2  # updated_at, shipped
    IF_IN_ORDER = 3  # the rows are never sorted by it: it may be the day of the month
    NONE = 4  # birth_date, label_time


def words(name: Hashable) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", str(name)).lower())


def claim(name: Hashable) -> Claim:
    qualifiers = set(words(name)) - _INSTANTS - _STEPS - _OTHER_TIME_WORDS
    if any(map(_ATTRIBUTES.fullmatch, qualifiers)):
        return Claim.NONE
    return Claim.BARE if not qualifiers else Claim.EVENT if qualifiers <= _EVENTS else Claim.UNKNOWN


def speaks_of_time(name: Hashable) -> bool:
    return words(name) == ["t"] or not _HINTS_OF_TIME.isdisjoint(words(name))


def names_instants(name: Hashable) -> bool:
    """Whether even small numbers under this name are times. Ts may well be a temperature."""
    instants = _INSTANTS if "ts" in str(name) else _INSTANTS - {"ts"}
    parts = words(name)
    named = not instants.isdisjoint(parts) or parts in (["event", "time"], ["time", "stamp"])
    return named and claim(name) <= Claim.EVENT


def names_steps(name: Hashable) -> bool:
    """Whether numbers under this name may count time, though they may be a duration or a cycle."""
    parts = set(words(name)) - _NUMBERING  # date_id, week_no
    return not (_STEPS | {"ts", "date"}).isdisjoint(parts) and claim(" ".join(parts)) is Claim.BARE


def names_long_steps(name: Hashable) -> bool:
    return not {"week", "month", "quarter", "year"}.isdisjoint(words(name))


def names_part_of_day(name: Hashable) -> bool:
    parts = set(words(name)) - {"of", "day", "half", "local", "utc", "id"}
    return bool(parts) and parts <= _PARTS_OF_A_DAY


def names_row_counter(name: Hashable) -> bool:
    return bool(_ROW_COUNTERS.fullmatch(" ".join(words(name))))


def names_entities(name: Hashable) -> bool:
    return not _ENTITIES.isdisjoint(words(name))
