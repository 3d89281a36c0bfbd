"""Metrics as functions of counts. Each takes any leading axes, and is NaN where it is undefined."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix

# `counts[..., kind, class]`, where the kinds are these.
LABELLED, PREDICTED, CORRECT = range(3)


def ratio(top: Any, bottom: Any) -> Any:
    return top / np.where(bottom > 0, bottom, np.nan)


def _mean_where_defined(values: Any) -> Any:
    return ratio(np.nansum(values, axis=-1), np.sum(~np.isnan(values), axis=-1))


def recall(counts: Any) -> Any:
    return ratio(counts[..., CORRECT, :], counts[..., LABELLED, :])


def balanced_accuracy(counts: Any) -> Any:
    return _mean_where_defined(recall(counts))


def g_mean(counts: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.exp(_mean_where_defined(np.log(recall(counts))))


def macro_f1(counts: Any) -> Any:
    either = counts[..., LABELLED, :] + counts[..., PREDICTED, :]
    return _mean_where_defined(ratio(2 * counts[..., CORRECT, :], either))


# `histogram[..., label, bin]`: the label is 1 for the event, and bins rise with its probability.


def auc(histogram: Any) -> Any:
    """The chance that an event is ranked above a row without one. A tie counts half."""
    others, events = histogram[..., 0, :], histogram[..., 1, :]
    return ratio(np.sum(events * _below(others), axis=-1), events.sum(-1) * others.sum(-1))


def auc_gradient(histogram: FloatMatrix) -> FloatMatrix:
    """How far one more row, with each label and in each bin, would move the AUC."""
    (others, events), area = histogram, auc(histogram)
    outranked = 1 - _below(events) / events.sum(), _below(others) / others.sum()
    return (np.array(outranked) - area) / histogram.sum(axis=1, keepdims=True)


def average_precision(histogram: Any) -> Any:
    """The mean, over the events, of the precision among the rows ranked at least as high."""
    events = histogram[..., 1, :]
    precision = ratio(at_or_above(events), at_or_above(histogram.sum(axis=-2)))
    return ratio(np.nansum(events * precision, axis=-1), events.sum(axis=-1))


def average_precision_gradient(histogram: FloatMatrix) -> FloatMatrix:
    """As `auc_gradient`, for bins that are not empty. A row changes the precision below it."""
    events = histogram[1]
    false_alarms, caught = at_or_above(histogram)
    alarms = false_alarms + caught
    of_other = -np.cumsum(events * caught / alarms**2)
    of_event = np.cumsum(events * false_alarms / alarms**2) + caught / alarms
    return np.array([of_other, of_event - average_precision(histogram)]) / events.sum()


def at_or_above(counts: Any) -> Any:
    return np.cumsum(counts[..., ::-1], axis=-1)[..., ::-1]


def _below(counts: Any) -> Any:
    return np.cumsum(counts, axis=-1) - counts / 2


FORMULAS: dict[str, Callable[[Any], Any]] = {
    "balanced_accuracy": balanced_accuracy,
    "macro_f1": macro_f1,
    "g_mean": g_mean,
    "auc": auc,
    "average_precision": average_precision,
}
GRADIENTS = {"auc": auc_gradient, "average_precision": average_precision_gradient}
