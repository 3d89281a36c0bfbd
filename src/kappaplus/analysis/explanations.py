"""Notes on an evaluation: how it was resumed, and why a figure is undefined."""

from collections.abc import Iterator

from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import Evaluation
from kappaplus.evaluation.run import Run

PRICE_RULE = (
    "Electricity's label is a rule on its input nswprice, so a high score there may show only that "
    "a learner found the rule."
)


def explanations(run: Run, evaluation: Evaluation) -> Iterator[str]:
    yield from run.notes
    if run.resumed_at:
        yield f"Resumed after row {run.resumed_at:,}."
    if not run.scorer.counts_by_class:
        yield (
            "The run began under release 0.1, which kept no counts by class. So the learners have "
            "no recall, balanced accuracy, F1, G-mean or range of costs, and their verdicts rest "
            "on accuracy alone."
        )
    if not evaluation.scored:
        yield "Every score is undefined: no row with a label came after a revealed label."
        return
    if max(evaluation.class_counts) == evaluation.scored:
        yield "Every scored row has the same label, so κ is undefined or 0."
    if evaluation.metric not in evaluation.rivals:
        yield f"There is no verdict: {METRICS[evaluation.metric].noun} needs rows of both classes."
    if evaluation.baselines["no_change"] == 1:
        yield "κ+ is undefined: No-Change makes no errors, so there are none to avoid."
    elif any(score.kappa_plus_interval is None for score in evaluation.results):
        yield "κ+ has no interval: No-Change's errors are too few, or too bunched together."
    if evaluation.baselines["majority"] == 1:
        yield "κM is undefined: the majority class makes no errors."
    for score in evaluation.results:
        if score.abstained:
            shares = ", and as a forecast of the classes' shares so far" * (
                "brier" in score.metrics
            )
            yield (
                f"{score.learner} gave no prediction for {score.abstained:,} of the scored rows; "
                f"each counts as an error{shares}."
            )
