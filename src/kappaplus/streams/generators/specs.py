"""The way from a spec such as ``"SEA(noise=0.2)"`` to a stream."""

import os
import re
from collections.abc import Mapping

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.recipes.options import declared_options
from kappaplus.recipes.specs import parse
from kappaplus.streams.datasets import DATASETS
from kappaplus.streams.generators.generator import Synthetic
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.stream import Stream

Kinds = Mapping[str, type[Synthetic]]


def described(data: object, kinds: Kinds) -> Synthetic | None:
    """The generator that ``data`` is or describes, or None if it is other data."""
    # A known name, alone or with an opening bracket; or any call, so that a misspelling is told.
    spec = rf"\s*((kp|kappaplus)\.)?(({'|'.join(kinds)})(\(.*)?|\w+\s*\(.*\))\s*"
    if isinstance(data, str) and re.fullmatch(spec, data, re.IGNORECASE | re.DOTALL):
        return parse(data, kinds, kind="generator")
    if isinstance(data, type) and issubclass(data, Synthetic):
        return data()
    return data if isinstance(data, Synthetic) else None


def _refuse_reading_options(options: ReadOptions) -> None:
    """An open stream has been read in its own way, and would silently ignore them."""
    for name, (_, declared) in declared_options(ReadOptions).items():
        if name != "positive" and getattr(options, name) != declared.spec.default:
            raise InputError(f"This stream is open already. Give {name} to kp.stream instead.")


def open_generator(data: object, options: ReadOptions, kinds: Kinds) -> Stream:
    """For data that is no table: a generator that follows ``options``, or a stream as it is."""
    generator = described(data, kinds)
    if generator is not None and not generator.opened:
        return generator.with_options(options)
    if isinstance(data, Stream):
        _refuse_reading_options(options)
        return data
    if isinstance(data, list | tuple) and len(data) == 1:
        return open_generator(data[0], options, kinds)
    if isinstance(data, str):
        hint = did_you_mean(data, [*DATASETS, *kinds])
        raise InputError(f"There is no file, dataset or generator called {data}.{hint}")
    if isinstance(data, os.PathLike):
        raise InputError(f"There is no file called {data}.")
    raise InputError(
        f"Cannot read a {type(data).__name__}. Pass a name, a path, a data frame, an (X, y) pair "
        "or an iterable of (dict, label)."
    )
