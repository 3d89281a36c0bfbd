"""Put an evaluation's parts together, for the terminal and for the page."""

from collections.abc import Sequence
from dataclasses import dataclass

from kappaplus.analysis.ablation import Ablation
from kappaplus.analysis.diagnosis.result import Diagnosis
from kappaplus.analysis.gate import Gate
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import BASELINES_IN_PROSE, Evaluation, Score
from kappaplus.report.chart import Chart, label
from kappaplus.report.diagnosis import autocorrelation_charts, findings, independence_sentence
from kappaplus.report.evaluation import answer, wording
from kappaplus.report.evaluation.curves import class_prior_chart, curve_charts, curves_caption
from kappaplus.report.evaluation.errors import error_parts, rare_class_table
from kappaplus.report.evaluation.events import event_charts
from kappaplus.report.evaluation.ranking import ranking_charts
from kappaplus.report.evaluation.tables import (
    comparison_table,
    metrics_table,
    ranking_table,
    table_key,
)
from kappaplus.report.page import Page, Part, Section
from kappaplus.report.table import Table, percent


@dataclass(frozen=True)
class EvaluationView:
    """The figure of an ``ablation`` stands wherever that of the best result does."""

    evaluation: Evaluation
    diagnosis: Diagnosis | None = None
    ablation: Ablation | None = None
    caveat: str = ""
    gate: Gate | None = None

    @property
    def noun(self) -> str:
        trained = any(score.seconds is not None for score in self.evaluation.results)
        return "learner" if trained else "model"

    def table(self) -> Table:
        return ranking_table(self.evaluation, self.noun, self.ablation)

    def summary(self) -> list[Part]:
        parts: list[Part] = [
            " ".join(self._opening()),
            self.table(),
            f"{table_key(self.evaluation)} {wording.rows_scored(self.evaluation)}",
            *self._information(),
            *self._errors(),
        ]
        return [*parts, findings(self.diagnosis)] if self.diagnosis else parts

    def page(self, kind: str, more: Sequence[Section] = ()) -> Page:
        sections = [
            Section("Ranking", self._ranking()),
            Section("Findings", self._findings()),
            Section("What the past labels do not tell", self._information()),
            Section("Probabilities and costs", self._events()),
            Section("Over time", self._over_time()),
            Section("The labels", self._labels()),
            Section("Where the errors are", self._errors()),
            *more,
            Section("The best against the rest", self._comparisons()),
            Section("Method", self._method()),
        ]
        title = f"{kind} of {self.evaluation.dataset}"
        opening, lead = self._opening()
        return Page(title, opening, sections, lead, self._facts())

    def _opening(self) -> tuple[str, str]:
        """The answer and what backs it. A likely entity may overturn both, so it comes first."""
        verdicts = answer.answer(self.evaluation, self.noun)
        entity = self.diagnosis.finding("entity_column") if self.diagnosis else None
        if entity is None:
            return verdicts, self._lead()
        warning, advice = wording.entity_warning(entity)
        return warning, f"{advice} Taken as one stream: {verdicts} {self._lead()}"

    def _lead(self) -> str:
        sentences = [answer.backing(self.evaluation), self.caveat]
        if self.ablation:
            sentences.append(wording.without_column(self.evaluation, self.ablation))
        if self.gate and (self.gate.against is not None or self.gate.min_margin):
            sentences.append(label(self.gate.sentence, 2000))
        return " ".join(filter(None, sentences))

    def _information(self) -> list[Part]:
        sentences = answer.information(self.evaluation)
        return [sentences] if sentences else []

    def _events(self) -> list[Part]:
        evaluation = self.evaluation
        probabilistic = any("brier" in score.metrics for score in evaluation.results)
        if probabilistic or evaluation.metric != "accuracy" or rare_class_table(evaluation):
            return [metrics_table(evaluation, self.noun), *event_charts(evaluation)]
        return []

    def _reminder(self) -> str:
        return wording.column_reminder(self.evaluation, self.ablation)

    def _facts(self) -> list[tuple[str, str]]:
        evaluation = self.evaluation
        if not evaluation.scored:
            return []
        best = wording.ranked(evaluation)[0]
        whose = f"the best {self.noun}" if len(evaluation.results) > 1 else f"the {self.noun}"
        metric, key = METRICS[evaluation.metric], wording.named_baseline(evaluation)

        def figure(score: Score) -> str:
            return metric.show(wording.value(score, evaluation.metric))

        facts = [
            (figure(best), f"{metric.noun} of {whose}"),
            (
                figure(evaluation.baseline_scores[key]),
                f"{metric.noun} of {BASELINES_IN_PROSE[key]}",
            ),
            (percent(best.kappa_plus), f"κ+ of {whose}"),
            (f"{evaluation.scored:,}", "rows scored"),
        ]
        if evaluation.metric != "accuracy" and best.margin is not None and not self.ablation:
            facts[2] = metric.show_lead(best.margin), f"margin of {whose}"
        if self.ablation:
            part = f", on the first {self.ablation.rows:,} rows" * (
                self.ablation.rows < evaluation.rows
            )
            meaning = f"the same without {label(self.ablation.column, 30)}{part}"
            without, (those, them) = self.ablation.without, wording.pronouns(self.ablation)
            facts[1:] = [
                (figure(without), meaning),
                facts[1],
                (percent(without.kappa_plus), f"κ+ without {those}; {facts[2][0]} with {them}"),
            ]
        return facts

    def _ranking(self) -> list[Part]:
        charts = ranking_charts(self.evaluation, self.ablation) if self.evaluation.rivals else []
        return [wording.rows_scored(self.evaluation), *charts, self.table()]

    def _findings(self) -> list[Part]:
        points = findings(self.diagnosis) if self.diagnosis else None
        return [points] if points and points.items else []

    def _over_time(self) -> list[Part]:
        curves = self.evaluation.curves
        if curves is None or len(curves.rows) < 2:
            return []
        caption = curves_caption(self.evaluation, curves) + self._reminder()
        return [caption, *curve_charts(self.evaluation, curves)]

    def _labels(self) -> list[Part]:
        curves = self.evaluation.curves
        prior: list[Chart] = []
        if curves and len(curves.rows) > 1:
            prior.append(class_prior_chart(self.evaluation, curves))
        if not self.diagnosis:
            return [*prior]
        sentence = independence_sentence(self.diagnosis)
        return [sentence, *prior, *autocorrelation_charts(self.diagnosis)]

    def _errors(self) -> list[Part]:
        if not any(score.breakdown for score in self.evaluation.results):
            return [*filter(None, [rare_class_table(self.evaluation)])]
        return [
            part
            for score in self.evaluation.results
            if score.breakdown and self.evaluation.scored
            for part in error_parts(self.evaluation, score.breakdown, wording.name(score.learner))
        ]

    def _comparisons(self) -> list[Part]:
        if not self.evaluation.comparisons:
            return []
        best = wording.name(wording.ranked(self.evaluation)[0].learner)
        lead = f"How far {best} leads each of the others.{self._reminder()}"
        return [lead, comparison_table(self.evaluation)]

    def _method(self) -> list[Part]:
        return [
            "Each row is predicted first, and its label is used only once it has been revealed.",
            wording.blind_baselines(self.evaluation),
            *self.evaluation.notes,
        ]
