"""Diagnoses a stream from its blocks, so that it can share a pass with an evaluation."""

import math

import numpy as np

from kappaplus.analysis.diagnosis.changes import bin_size
from kappaplus.analysis.diagnosis.concept_drift import MOST_INPUTS, concept_drift
from kappaplus.analysis.diagnosis.dependence import Dependence
from kappaplus.analysis.diagnosis.entities import EntitySearch
from kappaplus.analysis.diagnosis.labels import LabelCounts
from kappaplus.analysis.diagnosis.panel import PANEL_ROWS, Panel
from kappaplus.analysis.diagnosis.prior_drift import ClassShares
from kappaplus.analysis.diagnosis.result import Diagnosis, Drift, Finding
from kappaplus.analysis.diagnosis.rules import RuleFinder
from kappaplus.analysis.diagnosis.sample import SpreadSample, most_telling, numeric_inputs
from kappaplus.analysis.diagnosis.split_inflation import split_inflation
from kappaplus.common.arrays import Floats, IntMatrix
from kappaplus.streams.stream import NO_LABEL, Block, Schema, Stream


class Diagnoser:
    """Call `update` with each block in turn, and then `result`.

    Memory does not grow with the number of rows, and the size of the blocks changes nothing.
    """

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._labels = LabelCounts()
        self._entities = EntitySearch()
        self._rules = RuleFinder(schema)
        self._shares = ClassShares()
        self._sample = SpreadSample()
        self._first_rows: list[IntMatrix] = []  # their labels and entities

    def update(self, block: Block) -> None:
        if not len(block):
            return
        # Copies, so that the kernels see one kind of array, whatever the source made.
        labels = np.array(block.labels)
        entities = np.zeros_like(labels) if block.entities is None else np.array(block.entities)
        if block.label_times is not None:
            labels[np.isnan(block.label_times)] = NO_LABEL
        if block.entities is not None and (room := PANEL_ROWS - self._labels.labelled) > 0:
            rows = np.flatnonzero(labels != NO_LABEL)[:room]
            self._first_rows.append(np.array([labels[rows], entities[rows]]))
        self._labels.update(labels, entities)
        self._shares.update(labels)
        self._sample.update(Block(block.x, labels, identifiers=block.identifiers))
        self._rules.update(block.x, labels, entities)
        if block.identifiers is not None:
            self._entities.update(labels, block.identifiers)

    def result(self) -> Diagnosis:
        counts = self._labels
        if not counts.pairs or counts.majority == 1:
            return self._without_variety()
        panel = Panel(*np.hstack(self._first_rows)) if self._first_rows else None
        dependence = Dependence(counts, self._schema, panel)
        sample, rows = self._sample.result()
        rule = self._rules.finding()
        entity = self._entities.finding(self._schema, counts.majority, sample)

        inputs = numeric_inputs(sample.x, self._schema)
        telling = most_telling(inputs, sample.labels, MOST_INPUTS)

        prior = concept = None
        testable = False
        if not entity:  # whose runs would pass for drift, until it is named
            unit = _season_length(dependence, panel, counts.labelled / (int(rows[-1]) + 1))
            size = bin_size(counts.labelled, unit)
            prior = self._shares.finding(counts, self._schema, size, dependence.plateau())
            unit *= len(sample) / counts.labelled
            testable = bool(bin_size(len(sample), unit) and telling.shape[1])
            if testable and not self._rules.holds_throughout():
                concept = concept_drift(telling, sample.labels, rows, unit, inputs.shape[1])
        drift: Drift | None = "none" if testable else None
        if concept or prior:
            drift = "concept" if concept else "prior"

        on_labels = dependence.findings(shares_move=prior is not None)
        if entity and entity.details["values"] == dependence.period:
            on_labels, dependence.period = [], None  # they only show the entities taking turns
        # A drifting concept moves the shares a little too. That matters if labels repeat for it.
        if concept and not dependence.is_dependent():
            prior = None
        inflation = split_inflation(telling, sample.labels)
        return Diagnosis(
            labelled=counts.labelled,
            no_change=dependence.no_change,
            independent=dependence.independent,
            majority=counts.majority,
            agreement=_plain(dependence.agreement),
            autocorrelation=_plain(dependence.autocorrelation),
            noise=1.96 * dependence.standard_error,
            period=dependence.period,
            findings=[],
            drift=drift,
        ).with_findings(rule, entity, *on_labels, concept, prior, inflation)

    def _without_variety(self) -> Diagnosis:
        """No label has a previous one, or none differs from it: autocorrelation is undefined."""
        counts = self._labels
        majority = counts.majority if counts.labelled else None
        findings = []
        if counts.pairs:
            label = self._schema.classes[int(counts.classes.argmax())]
            message = (
                f"All {counts.labelled:,} labels are {label}. Every baseline is always right, so "
                "no model can beat one, and the kappas are undefined."
            )
            findings.append(Finding("single_class", "serious", "There is one class", message))
        certain = 1.0 if counts.pairs else None
        return Diagnosis(counts.labelled, certain, certain, majority, [], [], None, None, findings)


def diagnose(stream: Stream) -> Diagnosis:
    """Diagnose a stream in a pass of its own."""
    diagnoser = Diagnoser(stream.schema)
    for block in stream.blocks():
        diagnoser.update(block)
    return diagnoser.result()


def _season_length(dependence: Dependence, panel: Panel | None, labelled_share: float) -> float:
    """In labels. A bin must hold whole seasons, and whole turns of the entities, or those would
    look like drift."""
    if panel:
        return max(2, dependence.period or 0) * panel.turn
    return (dependence.period or 1) * labelled_share


def _plain(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]
