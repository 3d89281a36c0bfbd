"""The toolkit that kernels are written with: lazy, cached compilation of functions and classes."""

from kappaplus.compiled import lowering as _lowering  # noqa: F401  (teaches Numba about State)
from kappaplus.compiled.fields import scratch, sized
from kappaplus.compiled.kernels import entry_point, inline, kernel, lean_kernel, python_kernel
from kappaplus.compiled.state import State, interpreted

__all__ = [
    "State",
    "entry_point",
    "inline",
    "interpreted",
    "kernel",
    "lean_kernel",
    "python_kernel",
    "scratch",
    "sized",
]
