"""The contexts in which BlindEnsemble counts labels. `histories` finds a row's key in each."""

from typing import NamedTuple


class Context(NamedTuple):
    """A way to group rows. The rows that share a key share their counts."""

    parent: str | None  # the wider context that it leans on while its own counts are few
    memory: float  # labels of one key, beyond which its counts fade
    bits: int  # it has room for 2 ** bits keys
    strength: float  # how many labels its parent's estimate is worth at the start
    trust: float  # its weight in the mixer at the start
    doubt: float  # the standard deviation of that weight
    for_each_entity: bool = False  # whether every entity adds to the room
    repeats: bool = False  # whether it counts only how often the latest label came again


ORDERS = 1, 2, 3, 4, 6, 8, 10, 12, 16

# Parents come before their children. The last two groups wait until the stream needs them.
_RATES = {
    "overall": Context(None, 1e6, 0, 4, 1.0, 0.1),
    "slowly": Context("overall", 250, 0, 100, 0.35, 0.5),
    "lately": Context("slowly", 40, 0, 100, 0.2, 0.3),
    "just now": Context("lately", 6, 0, 100, 0.2, 0.3),
}
_SERIES = {
    "repeat": Context("overall", 30_000, 8, 4, 0.7, 0.55, repeats=True),
    **{
        f"order {order}": Context(
            f"order {lower}" if lower else "repeat",
            4000,
            min(2 * order + 6, 14),
            300 if lower else 16,
            0.35 if lower else 0.65,
            0.8,
        )
        for lower, order in zip((0, *ORDERS), ORDERS, strict=False)
    },
    "order 2 lately": Context("order 2", 100, 10, 100, 0.3, 0.3),
    "rough run": Context("order 1", 30_000, 8, 16, 0.7, 0.3, repeats=True),
    "run": Context("rough run", 4000, 13, 8, 0.9, 0.3, repeats=True),
    "run of class": Context("run", 4000, 13, 16, 0.25, 0.3),
    "run after run": Context("run", 4000, 13, 16, 0.2, 0.3, repeats=True),
}
_SEASON = {
    "rough phase": Context("overall", 30_000, 6, 8, 0.35, 0.3),
    "phase": Context("rough phase", 2000, 12, 8, 0.35, 0.3),
    "phase and latest": Context("phase", 2000, 13, 16, 0.2, 0.3),
    "periods back": Context("overall", 4000, 12, 16, 0.2, 0.3),
}
_PANEL = {
    "entity": Context("overall", 4000, 0, 4, 0.6, 0.3, for_each_entity=True),
    "entity lately": Context("entity", 16, 0, 16, 0.3, 0.3, for_each_entity=True),
    "entity and latest": Context("entity", 2000, 2, 16, 0.2, 0.3, for_each_entity=True),
    "entity and phase": Context("phase", 500, 8, 8, 0.5, 0.3, for_each_entity=True),
    "round": Context("overall", 4000, 10, 16, 0.2, 0.3),
    "stream order 1": Context("overall", 4000, 10, 16, 0.2, 0.3),
    "stream order 4": Context("stream order 1", 4000, 12, 16, 0.2, 0.3),
    "stream run": Context("stream order 1", 4000, 12, 16, 0.2, 0.3),
    "stream phase": Context("overall", 4000, 12, 8, 0.5, 0.3),
}
CONTEXTS = _RATES | _SERIES | _SEASON | _PANEL
INDEX = {name: index for index, name in enumerate(CONTEXTS)}
ROUGH_PHASE, ENTITY = INDEX["rough phase"], INDEX["entity"]  # the first of their groups
ORDER_CONTEXTS = [INDEX["repeat"], *(INDEX[f"order {order}"] for order in ORDERS)]

WIDTH = len(CONTEXTS)  # a multiple of `LANES`
UNIFORM = WIDTH  # stands for equal shares, which the first context leans on
PARENTS = [INDEX[context.parent] if context.parent else UNIFORM for context in CONTEXTS.values()]
