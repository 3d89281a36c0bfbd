"""Averaging a detector's figures over seeds and datasets, each beside what chance gets."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

FIGURES = ("detected", "delay", "missed", "false_alarms", "f1", "mtfa", "mtr")

Detection: TypeAlias = dict[str, tuple[float | None, ...]]  # the detector's figure, and chance's


def of_cell(detection: Mapping[str, Any]) -> Detection:
    return {key: (detection["detector"][key], detection["chance"][key]) for key in FIGURES}


def pooled(parts: Sequence[Detection]) -> Detection | None:
    """The mean of each figure where it is defined. The delay is the mean over all detections."""

    def mean(key: str, side: int) -> float | None:
        pairs = [
            (value, part["detected"][side] or 0 if key == "delay" else 1)
            for part in parts
            if (value := part[key][side]) is not None
        ]
        total = sum(weight for _, weight in pairs)
        return sum(value * weight for value, weight in pairs) / total if total else None

    return {key: (mean(key, 0), mean(key, 1)) for key in FIGURES} if parts else None
