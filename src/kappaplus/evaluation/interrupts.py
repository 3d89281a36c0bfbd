"""Holds Ctrl-C back until a step is complete, so that a run is never left half-updated."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from kappaplus.common.notices import on_compile


class Interrupts:
    """A second Ctrl-C is not held back: it raises at once and sets ``forced``."""

    def __init__(self) -> None:
        self.forced = False
        self._holding = self._pending = self._installed = False

    def __enter__(self) -> Self:
        self._installed = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._installed:
            signal.signal(signal.SIGINT, self._receive)
        return self

    def __exit__(self, *failure: object) -> None:
        if self._installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextmanager
    def held(self) -> Iterator[None]:
        self._holding = True
        try:
            with on_compile(self._let_through):
                yield
        except KeyboardInterrupt:
            self.forced = True
            raise
        finally:
            self._holding = False
        if self._pending:
            raise KeyboardInterrupt

    def _let_through(self) -> None:
        """A step that compiles can take a minute, which is too long to make anyone wait."""
        self._holding = False

    def _receive(self, *_: object) -> None:
        if self._pending or not self._holding:
            raise KeyboardInterrupt
        self._pending = True
