"""Grows boosted trees on a sample of rows, by histograms (Ke et al. 2017)."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, kernel, scratch
from kappaplus.compiled.lanes import (
    LANES,
    count,
    counting_from,
    load,
    maximum,
    minimum,
    repeat,
    store,
    where,
)
from kappaplus.compiled.vectors import argmax, fill
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.temporal.expert import softmax
from kappaplus.learners.temporal.terms import Offer
from kappaplus.learners.temporal.trees import CUT, LEAVES, Trees, term_value

_Cells: TypeAlias = Annotated[NDArray[np.uint16], np.uint16, 2]

BINS = 32
_RATE = 0.12
_RIDGE = 0.7  # added to a leaf's curvature
_LEAST_GAIN = 1.5
_LONGEST_STEP = 4.0
_FOR_CUTS = 3 * (BINS - 2)  # rows, whose quantiles are the cuts


@kernel
@inline
def _bin_of(value: float, cuts: Floats) -> int:
    """How many cuts lie below a value. The last cut is infinite."""
    below = 0
    for start in range(0, BINS, LANES):
        below += count(load(cuts, start) < value)
    return below


class Grower(State):
    """Nothing here outlasts a round of growing. A tree's leaves score every class, but each node
    splits for the one class that its rows get most wrong."""

    trees: Trees

    # The sample, and the terms on offer.
    slots: Ints
    weights: Floats
    terms: FloatMatrix
    for_cuts: Ints  # some rows of the sample
    cuts: FloatMatrix
    favours: Floats  # what the gain of each term is multiplied by
    gains: Floats

    values: FloatMatrix  # by row and term, as is `cells`
    cells: _Cells  # where its bin is in `histograms`
    scores: FloatMatrix  # by row and class, as is `shares`
    shares: FloatMatrix
    labels: Ints
    order: Ints  # of the rows, such that each node has a stretch
    histograms: Floats  # gradient and curvature, by term and bin; the last is for refining
    starts: Ints = scratch(2 * LEAVES)
    stops: Ints = scratch(2 * LEAVES)
    fine_cuts: Floats = scratch(BINS)
    gradients: Floats = scratch("classes")
    curvatures: Floats = scratch("classes")
    errors: Floats = scratch("classes")

    def take(self, slots: Ints, weights: Floats, offer: Offer, random: np.random.Generator) -> None:
        self.slots, self.weights, self.terms, self.favours = slots, weights, *offer
        self.for_cuts = random.integers(len(slots), size=_FOR_CUTS)
        rows, terms, classes = len(slots), len(self.terms), len(self.errors)
        for name, shape in {
            "gains": (terms,), "values": (rows, terms), "cells": (rows, terms),
            "scores": (rows, classes), "shares": (rows, classes), "labels": (rows,),
            "order": (rows,), "histograms": ((terms + 1) * 2 * BINS,),
        }.items():  # fmt: skip
            self.fields[name].allocate(self, shape)  # type: ignore[attr-defined]

    def read(self, rows: RecentRows) -> None:
        """Score the sample with the trees that stay, and put its terms in bins."""
        terms, values, cells = self.terms, self.values, self.cells
        for row in range(len(values)):
            description = rows.values[self.slots[row]]
            self.labels[row], self.order[row] = rows.labels[self.slots[row]], row
            self.trees.score(description, self.scores[row])
            for term in range(len(terms)):
                values[row, term] = term_value(terms[term], description)
        self.choose_cuts()
        for row in range(len(values)):
            for term in range(len(terms)):
                cells[row, term] = 2 * (BINS * term + _bin_of(values[row, term], self.cuts[term]))

    @interpreted
    def choose_cuts(self) -> None:
        """They differ from round to round. The first bin is for missing values."""
        values = self.values[self.for_cuts]
        cuts = np.sort(np.where(np.isnan(values), -math.inf, values), axis=0)[::3].T
        self.cuts = np.pad(cuts, [(0, 0), (1, 1)], constant_values=(-math.inf, math.inf))

    def grow_tree(self, tree: int, classes: int) -> None:
        starts, stops = self.starts, self.stops
        for row in range(len(self.slots)):
            softmax(self.scores[row], classes, self.shares[row])
        starts[1], stops[1] = 0, len(self.slots)
        open_nodes = 1 << 1  # a bit for each node that may split
        for node in range(1, LEAVES):
            rows, left = self.order[starts[node] : stops[node]], stops[node] - starts[node]
            if open_nodes >> node & 1 and len(rows) > 3:
                left = self.split(tree, node, rows)
            if left < len(rows) and node < LEAVES // 2:
                open_nodes |= 3 << 2 * node
            starts[2 * node], stops[2 * node + 1] = starts[node], stops[node]
            stops[2 * node] = starts[2 * node + 1] = starts[node] + left
        for leaf in range(LEAVES):
            rows = self.order[starts[LEAVES + leaf] : stops[LEAVES + leaf]]
            self.fit_leaf(self.trees.leaves[tree, leaf], rows, classes)

    def add_up(self, rows: Ints) -> None:
        """The gradient, curvature and squared error of each class."""
        gradients, curvatures, errors = self.gradients, self.curvatures, self.errors
        for start in range(0, len(errors), LANES):
            gradient = curvature = error = repeat(0.0)
            for row in rows:
                shares, weight = load(self.shares[row], start), self.weights[row]
                gap = where(counting_from(start) == self.labels[row], 1.0, 0.0) - shares
                gradient = gradient + weight * gap
                curvature = curvature + weight * shares * (1 - shares)
                error = error + weight * gap * gap
            store(gradients, start, gradient)
            store(curvatures, start, curvature)
            store(errors, start, error)

    @inline
    def fit_leaf(self, leaf: Floats, rows: Ints, classes: int) -> None:
        """A short Newton step (Friedman 2001)."""
        self.add_up(rows)
        rate = _RATE * (classes - 1) / classes
        for start in range(0, len(leaf), LANES):
            step = load(self.gradients, start) / (load(self.curvatures, start) + _RIDGE)
            step = rate * minimum(maximum(step, -_LONGEST_STEP), _LONGEST_STEP)
            store(leaf, start, step)
            for row in rows:
                store(self.scores[row], start, load(self.scores[row], start) + step)

    def split(self, tree: int, node: int, rows: Ints) -> int:
        """Split a node if that pays. Returns how many of its rows, now the first, go left."""
        self.add_up(rows)
        label, terms, histograms = argmax(self.errors), len(self.terms), self.histograms
        if self.errors[label] < _LEAST_GAIN / 2:
            return len(rows)
        for start in range(0, len(histograms), LANES):
            store(histograms, start, repeat(0.0))
        for row in rows:
            gradient, curvature = self.slopes(row, label)
            cells = self.cells[row]
            for term in range(terms):
                histograms[cells[term]] += gradient
                histograms[cells[term] + np.uint32(1)] += curvature
        best, best_bin, best_gain = 0, 0, 0.0
        for term in range(terms):
            last_left, gain = self.best_cut(histograms[2 * BINS * term :], label)
            gain *= self.favours[term]
            if gain > best_gain:
                best, best_bin, best_gain = term, last_left, gain
        if best_gain < _LEAST_GAIN:
            return len(rows)
        self.gains[best] += best_gain
        left, cut = self.partition(rows, best, self.refined_cut(rows, label, best, best_bin))
        for part in range(CUT):
            self.trees.splits[tree, node, part] = self.terms[best, part]
        self.trees.splits[tree, node, CUT] = cut
        return left

    @inline
    def slopes(self, row: int, label: int) -> tuple[float, float]:
        share, weight = self.shares[row, label], self.weights[row]
        return weight * ((self.labels[row] == label) - share), weight * share * (1 - share)

    def best_cut(self, histogram: Floats, label: int) -> tuple[int, float]:
        """The last bin that goes left, and twice the fall in the loss (Chen and Guestrin 2016)."""
        all_gradient, all_curvature = self.gradients[label], self.curvatures[label] + _RIDGE
        gradient, curvature, best, highest = 0.0, 0.0, 0, 0.0
        for last in range(BINS - 1):
            gradient += histogram[2 * last]
            curvature += histogram[2 * last + 1]
            left, right = curvature + _RIDGE, all_curvature - curvature
            fit = (gradient**2 * right + (all_gradient - gradient) ** 2 * left) / (left * right)
            best, highest = (last, fit) if fit > highest else (best, highest)
        return best, highest - all_gradient**2 / all_curvature

    @inline
    def refined_cut(self, rows: Ints, label: int, term: int, last_left: int) -> float:
        """Try the values in the two bins beside a cut, so that a sharp threshold is met exactly."""
        cuts, taken, histogram = self.fine_cuts, 1, self.histograms[2 * BINS * len(self.terms) :]
        fill(cuts, math.inf)
        cuts[0] = self.cuts[term, last_left]
        for row in rows:
            value = self.values[row, term]
            if (
                0 <= self.cells[row, term] // 2 - BINS * term - last_left <= 1
                and taken < BINS - 1
                and value > -math.inf
            ):
                place = taken
                while place > 0 and cuts[place - 1] > value:
                    cuts[place] = cuts[place - 1]
                    place -= 1
                cuts[place] = value
                taken += 1
        for row in rows:
            gradient, curvature = self.slopes(row, label)
            fine_bin = _bin_of(self.values[row, term], cuts)
            histogram[2 * fine_bin] += gradient
            histogram[2 * fine_bin + 1] += curvature
        return cuts[self.best_cut(histogram, label)[0]]

    @inline
    def partition(self, rows: Ints, term: int, cut: float) -> tuple[int, float]:
        """Returns how many rows go left, and the cut halfway between the two sides."""
        left, below, above = 0, -math.inf, math.inf
        for place in range(len(rows)):
            row = rows[place]
            value = self.values[row, term]
            goes_right = value > cut
            above = value if goes_right & (value < above) else above
            below = value if (value <= cut) & (value > below) else below
            rows[place], rows[left] = rows[left], row
            left += 1 - goes_right
        return left, (below + above) / 2 if above < math.inf else above
