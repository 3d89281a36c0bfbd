"""The methods that a grid compares: its learners, each with each detector, and the baselines."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.experiments.grid.entrant import Entrant
from kappaplus.recipes.specs import plain_name

BASELINES = (
    "NoChange()", "MajorityClass()", "LabelTransition()", "SeasonalNaive()", "BlindEnsemble()"
)  # fmt: skip


@dataclass(frozen=True)
class Method:
    """A learner, or several to choose from on the stream's first rows, and perhaps a detector."""

    candidates: tuple[Entrant, ...]
    detector: Entrant | None = None
    names: tuple[str, str] | None = field(default=None, compare=False)  # of the two, if it has both

    @property
    def blind(self) -> bool:
        return all(candidate.spec in BASELINES for candidate in self.candidates)


def crossed(learners: Mapping[str, Method], detectors: Mapping[str, Entrant]) -> dict[str, Method]:
    """Each learner alone, for reference, and then with each detector."""
    methods = {}
    for name, method in learners.items():
        methods[name] = method
        for detector_name, detector in {} if method.blind else detectors.items():
            both = replace(method, detector=detector, names=(name, detector_name))
            methods[f"{name} + {detector_name}"] = both
    return methods


def with_baselines(methods: Mapping[str, Method], specs: tuple[str, ...]) -> dict[str, Method]:
    """One that is listed already keeps its place and its name."""
    complete = dict(methods)
    for spec in specs:
        if (baseline := Method((Entrant(spec, spec),))) not in methods.values():
            if spec in methods:
                raise InputError(f"{spec} is a blind baseline's name. Choose another.")
            complete[spec] = baseline
    return complete


def method_called(given: object, methods: Mapping[str, Method], key: str) -> str:
    """The full name, for one that may lack its empty brackets or be in another letter case."""
    if str(given) in methods:
        return str(given)
    for name in methods:
        if plain_name(name).casefold() == plain_name(str(given)).casefold():
            return name
    plain = [*map(plain_name, methods)]
    advice = did_you_mean(str(given), plain) or f" They are: {'; '.join(plain)}."
    raise InputError(f"{key} names {given!r}, which is none of the grid's methods.{advice}")
