"""Lets an interface show progress and compiling, without importing the compiler."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, how much of it is done, and its total if that is known."""

_listeners: dict[bool, list[Callable[[], None]]] = {False: [], True: []}


@contextmanager
def on_compile(listener: Callable[[], None], built_in: bool = False) -> Iterator[None]:
    """Call ``listener`` once, from any thread, if something has to be compiled in this block.

    With ``built_in``, only if that is code of ours, which will then be cached.
    """
    _listeners[built_in].append(listener)
    try:
        yield
    finally:
        if listener in _listeners[built_in]:
            _listeners[built_in].remove(listener)


def announce_compile(built_in: bool = False) -> None:
    while _listeners[built_in]:
        _listeners[built_in].pop()()
