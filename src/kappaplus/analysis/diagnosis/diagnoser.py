"""Diagnoses a stream from its blocks, so that it can share a pass with an evaluation."""

import math
from typing import get_args

import numpy as np

from kappaplus.analysis.diagnosis.dependence import Dependence
from kappaplus.analysis.diagnosis.entities import EntitySearch
from kappaplus.analysis.diagnosis.labels import LabelCounts
from kappaplus.analysis.diagnosis.result import Diagnosis, Finding, Severity
from kappaplus.analysis.diagnosis.rules import RuleFinder
from kappaplus.common.arrays import Floats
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

    def update(self, block: Block) -> None:
        if not len(block):
            return
        # Copies, so that the kernels see one kind of array, whatever the source made.
        labels = np.array(block.labels)
        entities = np.zeros_like(labels) if block.entities is None else np.array(block.entities)
        if block.label_times is not None:
            labels[np.isnan(block.label_times)] = NO_LABEL
        self._labels.update(labels, entities)
        self._rules.update(block.x, labels, entities)
        if block.identifiers is not None:
            self._entities.update(labels, block.identifiers)

    def result(self) -> Diagnosis:
        counts = self._labels
        if not counts.pairs or counts.majority == 1:
            return self._without_variety()
        dependence = Dependence(counts, self._schema)
        inputs = [self._rules.finding(), self._entities.finding(self._schema, counts.majority)]
        findings = [finding for finding in inputs if finding] + dependence.findings()
        return Diagnosis(
            labelled=counts.labelled,
            no_change=dependence.no_change,
            independent=dependence.independent,
            majority=counts.majority,
            agreement=_plain(dependence.agreement),
            autocorrelation=_plain(dependence.autocorrelation),
            noise=1.96 * dependence.standard_error,
            period=dependence.period(),
            findings=sorted(findings, key=lambda f: get_args(Severity).index(f.severity)),
        )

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


def _plain(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]
