"""Which of two classes is the event."""

from collections.abc import Hashable, Sequence

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.spellings import category_key

_EVENTS = (1, "yes")  # as keys, so that 1 stands for 1.0 and true as well


def positive_class(classes: Sequence[Hashable], named: Hashable | None = None) -> int | None:
    """The place among ``classes`` of the one that ``--positive`` names, or else of 1, true or yes.

    None if no class is named, and there are more than two or neither is such a word.
    """
    if named is None:
        events = [place for place, name in enumerate(classes) if category_key(name) in _EVENTS]
        return events[0] if len(events) == 1 and len(classes) <= 2 else None
    place = find_class(classes, named)
    if place is None:
        shown = ", ".join(map(str, classes[:7]))
        raise InputError(f"--positive {named} is not among the classes ({shown}).")
    return place


def find_class(classes: Sequence[Hashable], name: Hashable) -> int | None:
    """The place of the class that is spelt so, or else of the only one that means the same."""
    for key in (str, category_key):
        places = [place for place, other in enumerate(classes) if key(other) == key(name)]
        if len(places) == 1:
            return places[0]
    return None
