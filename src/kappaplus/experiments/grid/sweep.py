"""Parameter sweeps: ``{name}`` in an entry stands for each value listed under ``[sweep]``."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from kappaplus.common.errors import InputError, did_you_mean

MAX_VARIANTS = 10_000

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Sweep:
    def __init__(self, values: Any) -> None:
        if not isinstance(values, Mapping):
            raise InputError("sweep must be a table of lists, as in [sweep] lags = [1, 2].")
        for name, choices in values.items():
            if not isinstance(choices, list | tuple | range) or not choices:
                raise InputError(f"sweep.{name} must be a list of values, not {choices!r}.")
        self._values = values
        self._unused = set(values)

    def expand(self, entry: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """The entry once for each combination of the values that its texts name."""
        texts = {key: value for key, value in entry.items() if isinstance(value, str)}
        found = (name for text in texts.values() for name in _PLACEHOLDER.findall(text))
        # In an experiment with no sweep, braces are ordinary characters.
        names = list(dict.fromkeys(found)) if self._values else []
        for name in names:
            if name not in self._values:
                raise InputError(f"[sweep] has no {name}.{did_you_mean(name, self._values)}")
        self._unused -= set(names)
        if math.prod(len(self._values[name]) for name in names) > MAX_VARIANTS:
            raise InputError(f"An entry may sweep at most {MAX_VARIANTS:,} combinations.")
        for values in product(*(self._values[name] for name in names)):
            chosen = dict(zip(names, values, strict=True))
            yield {**entry, **{key: _filled(text, chosen) for key, text in texts.items()}}

    def check_all_used(self) -> None:
        for name in sorted(self._unused):
            raise InputError(
                f"No dataset or learner mentions {{{name}}}. Everything below [sweep] belongs to "
                "it, so put that table last."
            )


def _filled(text: str, chosen: Mapping[str, Any]) -> str:
    return _PLACEHOLDER.sub(lambda match: str(chosen.get(match[1], match[0])), text)
