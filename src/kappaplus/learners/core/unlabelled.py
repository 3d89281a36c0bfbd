"""The rows that a model has predicted under an id, and whose labels have not come yet."""

from collections import OrderedDict
from collections.abc import Hashable, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from kappaplus.learners.core.dict_driver import SPARE_TICKET


class Unlabelled(NamedTuple):
    ticket: int  # under which the models keep what they knew when they predicted it
    entity: int
    prediction: int
    entries: bytes  # floats: the column and value of each input that it held
    votes: bytes  # floats, one for each class known then


class UnlabelledRows(OrderedDict[Hashable, Unlabelled]):
    """By id, the oldest first."""

    def __init__(self) -> None:
        super().__init__()
        self._free_tickets: list[int] = []

    def next_ticket(self) -> int:
        """One that no row holds. It is taken by `add`."""
        return self._free_tickets[-1] if self._free_tickets else SPARE_TICKET + 1 + len(self)

    def add(self, key: Hashable, row: Unlabelled) -> None:
        del self._free_tickets[-1:]
        self[key] = row

    def remove(self, key: Hashable) -> None:
        self._free_tickets.append(self.pop(key).ticket)

    def trim(self, most: int) -> None:
        while len(self) > most:
            self.remove(next(iter(self)))

    def arrays(self) -> dict[str, np.ndarray]:
        """All but the ids, which need not be numbers."""
        rows = self.values()
        counts = [(*row[:3], len(row.entries), len(row.votes)) for row in rows]
        floats = b"".join(row.entries + row.votes for row in rows)
        return {"counts": np.array(counts, np.int64), "floats": np.frombuffer(floats)}

    def restore(self, keys: list[Hashable], arrays: Mapping[str, np.ndarray]) -> None:
        counts, floats = arrays["counts"].tolist(), arrays["floats"].tobytes()
        ends = accumulate((length for row in counts for length in row[3:]), initial=0)
        pieces = (floats[start:end] for start, end in pairwise(ends))
        for key, (ticket, entity, prediction, _, _) in zip(keys, counts, strict=True):
            self[key] = Unlabelled(ticket, entity, prediction, next(pieces), next(pieces))
        held = {row.ticket for row in self.values()}
        self._free_tickets = [*set(range(SPARE_TICKET + 1, max(held, default=0))) - held]
