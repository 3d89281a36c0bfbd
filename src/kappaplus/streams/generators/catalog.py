"""The generators by name, and the way from a spec to a stream."""

import re

from kappaplus.recipes.specs import parse
from kappaplus.streams.generators.agrawal import Agrawal
from kappaplus.streams.generators.autocorrelated import Autocorrelated
from kappaplus.streams.generators.drift import Drift
from kappaplus.streams.generators.generator import Synthetic
from kappaplus.streams.generators.moving import Hyperplane, RandomRBF
from kappaplus.streams.generators.rules import LED, SEA, STAGGER, Sine
from kappaplus.streams.options import ReadOptions

GENERATORS: dict[str, type[Synthetic]] = {
    kind.__name__: kind
    for kind in (SEA, Agrawal, Hyperplane, RandomRBF, LED, STAGGER, Sine, Drift, Autocorrelated)
}

# A known name, alone or with an opening bracket; or any call, so that a misspelling is corrected.
_SPEC = re.compile(
    rf"\s*((kp|kappaplus)\.)?(({'|'.join(GENERATORS)})(\(.*)?|\w+\s*\(.*\))\s*",
    re.IGNORECASE | re.DOTALL,
)


def as_generator(data: object) -> Synthetic | None:
    """The generator that ``data`` is or describes, or None if it is other data."""
    if isinstance(data, str) and _SPEC.fullmatch(data):
        return parse(data, GENERATORS, kind="generator")
    if isinstance(data, type) and issubclass(data, Synthetic):
        return data()
    return data if isinstance(data, Synthetic) else None


def open_generator(data: object, options: ReadOptions) -> Synthetic | None:
    """`as_generator`, following ``options``."""
    generator = as_generator(data)
    return generator and generator.with_options(options)
