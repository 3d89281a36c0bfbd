"""A lock that the quickest calls can take for nothing."""

import sys
import time
from threading import RLock

from kappaplus.compiled import State, inline
from kappaplus.compiled.kernels import JIT_ENABLED

# Only while a kernel holds the GIL can it test a flag and set it without another thread between.
KERNELS_ARE_ATOMIC = JIT_ENABLED and getattr(sys, "_is_gil_enabled", lambda: True)()


class Turns(State):
    """Makes the threads that call one model take turns.

    Python code takes its turn with ``with``. That would cost a third of a small model's call, so
    a `python_kernel` can instead `slip_in` while nobody has the turn. It can still lose the GIL,
    when it calls Python to grow an array, and ``with`` then waits for it.
    """

    taken: int  # by Python code, this many times over
    kernel_inside: bool

    def __init__(self) -> None:
        super().__init__()
        self._lock = RLock()

    def __enter__(self) -> None:
        self._lock.acquire()
        self._words[_TAKEN] += 1
        try:
            while self._words[_KERNEL_INSIDE]:
                time.sleep(1e-4)
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        self._words[_TAKEN] -= 1
        self._lock.release()

    @inline
    def slip_in(self) -> bool:
        """Whether the kernel has the turn. If so it must `leave`, also after an exception."""
        if self.taken or self.kernel_inside:
            return False
        self.kernel_inside = True
        return True

    @inline
    def leave(self) -> None:
        self.kernel_inside = False


# From Python, a field's word is several times as quick to reach as the field.
_TAKEN, _KERNEL_INSIDE = (Turns.fields[name].offset for name in ("taken", "kernel_inside"))
