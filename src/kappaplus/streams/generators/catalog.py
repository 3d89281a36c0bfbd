"""All generators by name. Each is an attribute of this module too."""

from kappaplus.streams.generators.autocorrelated import Autocorrelated as Autocorrelated
from kappaplus.streams.generators.generator import Synthetic
from kappaplus.streams.generators.specs import described
from kappaplus.streams.generators.standalone import STANDALONE

GENERATORS = STANDALONE | {Autocorrelated.__name__: Autocorrelated}


def as_generator(data: object) -> Synthetic | None:
    """The generator that ``data`` is or describes, or None if it is other data."""
    return described(data, GENERATORS)


def __getattr__(name: str) -> type[Synthetic]:
    if name not in GENERATORS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return GENERATORS[name]
