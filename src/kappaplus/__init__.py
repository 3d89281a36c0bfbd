"""Fair baselines, sound verdicts and fast learners for data-stream classification.

Names are imported when first used, so that ``import kappaplus`` takes no time.
"""

from typing import Any

from kappaplus.common.errors import InputError as InputError
from kappaplus.common.errors import LearnerError as LearnerError
from kappaplus.detectors.catalog import DETECTOR_MODULES
from kappaplus.learners.catalog import BATCH_WRAPPERS, LEARNER_KINDS
from kappaplus.recipes import registry
from kappaplus.version import __version__ as __version__

_BASES = {"Learner": "learners.base", "Detector": "detectors.base"}
registry.register(
    {name: module for kind in LEARNER_KINDS.values() for name, module in kind.items()},
    DETECTOR_MODULES,
    BATCH_WRAPPERS,
    _BASES | {"ForeignLearner": "learners.foreign.learner", "ForeignDetector": "detectors.foreign"},
)

_COMMANDS = ("alarms", "audit", "evaluate", "grid", "list", "reproduce", "score", "stream")
_GENERATORS = (
    "SEA", "Agrawal", "Hyperplane", "RandomRBF", "LED", "STAGGER", "Sine", "Drift",
    "Autocorrelated", "RandomTree", "Waveform", "Mixed", "Imbalanced",
)  # fmt: skip
_PUBLIC = registry.LazyNames(
    registry.NAMES.modules
    | {name: f"commands.{name}" for name in _COMMANDS}
    | dict.fromkeys(_GENERATORS, "streams.generators.catalog")
    | {"check_learner": "contract.learners", "check_detector": "contract.detectors"}
    | {"ContractError": "contract.checklist", "load": "learners.saving"}
    | _BASES
)

# `list` is left out, so that a star import does not hide the built-in.
__all__ = ["InputError", "LearnerError", *(name for name in _PUBLIC if name != "list")]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC.modules:
        raise AttributeError(f"module 'kappaplus' has no attribute {name!r}")
    globals()[name] = found = _PUBLIC[name]
    return found


def __dir__() -> Any:
    return [*__all__, "list"]
