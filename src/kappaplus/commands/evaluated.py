"""The result that evaluate, score and audit share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from kappaplus.analysis.diagnosis.result import Diagnosis
from kappaplus.commands.result import Result
from kappaplus.evaluation.results import Evaluation, Score
from kappaplus.learners.base import Learner
from kappaplus.report.evaluation.tables import results_table
from kappaplus.report.evaluation.view import EvaluationView
from kappaplus.report.page import Page, Part
from kappaplus.report.table import Table


@dataclass(repr=False)
class EvaluationResult(Result):
    """Learners or logged predictions, judged against the blind baselines.

    Example:
        >>> import kappaplus as kp
        >>> result = kp.evaluate("electricity", "NaiveBayes")
        >>> round(result.baselines["no_change"], 3), result.results[0].verdict
        (0.853, 'worse')
    """

    kind: ClassVar[str] = "Evaluation"  # the page is called "Evaluation of electricity"

    evaluation: Evaluation
    diagnosis: Diagnosis | None = None
    written: list[Path] = field(default_factory=list)
    models: list[Learner] = field(default_factory=list)  # the trained clones, in the order given
    caveat: str = ""  # what is known of the data that the verdicts should not be quoted without

    @property
    def results(self) -> list[Score]:
        """One for each learner or prediction column, in the order given."""
        return self.evaluation.results

    @property
    def baselines(self) -> dict[str, float | None]:
        """The accuracy of each blind baseline."""
        return self.evaluation.baselines

    def to_dict(self) -> dict[str, Any]:
        data = self.evaluation.to_dict() | {"caveats": [self.caveat] if self.caveat else []}
        return data | {"diagnosis": self.diagnosis.to_dict()} if self.diagnosis else data

    def table(self) -> Table:
        return self._view().table()

    def records(self) -> Table:
        return results_table(self.evaluation)

    def summary(self) -> Sequence[Part]:
        return self._view().summary()

    def page(self) -> Page:
        return self._view().page(self.kind)

    def notes(self) -> Sequence[str]:
        return [*self.evaluation.notes, *(f"Wrote {path}" for path in self.written)]

    def _view(self) -> EvaluationView:
        return EvaluationView(self.evaluation, self.diagnosis, caveat=self.caveat)
