"""How often the audit makes each finding where it is false, and where it is planted.

python -m benchmarks.findings [STREAMS [FIRST_SEED [generators | FAMILY ...]]]
"""

import sys
import zlib
from collections import Counter

import numpy as np

from benchmarks import planted
from benchmarks.planted_generators import GENERATED
from benchmarks.planting import CONCEPT, KINDS, PERIOD, PRIOR, RUNS, Planted
from benchmarks.processes import print_header, print_row
from kappaplus.analysis.diagnosis.diagnoser import diagnose
from kappaplus.analysis.diagnosis.result import Diagnosis

FAMILIES = planted.FAMILIES | GENERATED


def draw(name: str, seed: int) -> Planted:
    return FAMILIES[name].make(np.random.default_rng([seed, zlib.crc32(name.encode())]))


def mistakes(name: str, case: Planted, diagnosis: Diagnosis) -> tuple[set[str], set[str]]:
    """The kinds of finding that are false, and those that are missed. A wrong period is missed."""
    _, has, may = FAMILIES[name]
    made = {finding.kind for finding in diagnosis.findings} & set(KINDS)
    false = made - {*has, *may}
    if case.period and diagnosis.period != case.period:
        made.discard(PERIOD)
    return false, set(has) - made


def is_located(case: Planted, diagnosis: Diagnosis) -> bool:
    """Whether as many changes are named as were planted, each within 2% of the stream's length."""
    finding = diagnosis.finding(CONCEPT) or diagnosis.finding(PRIOR)
    rows = finding.details["rows"] if finding else []
    tolerance = 0.02 * len(case.stream.rows)
    return len(rows) == len(case.changes) and np.allclose(rows, case.changes, 0, tolerance)


def main(streams: int = 4, first_seed: int = 10_000, *names: str) -> None:
    names = {(): tuple(FAMILIES), ("generators",): tuple(GENERATED)}.get(names, names)
    false, missed = ({name: Counter() for name in names} for _ in range(2))
    right, cells, located = Counter(), Counter(), []
    for name in names:
        _, has, may = FAMILIES[name]
        for seed in range(first_seed, first_seed + streams):
            case = draw(name, seed)
            diagnosis = diagnose(case.stream)
            extra, lacking = mistakes(name, case, diagnosis)
            false[name].update(extra)
            missed[name].update(lacking)
            if case.changes:
                located.append(is_located(case, diagnosis))
            if RUNS not in may:
                cell = ("concept" if CONCEPT in has else "prior" if PRIOR in has else "none",)
                cell += ("yes" if RUNS in has else "no",)
                cells[cell] += 1
                right[cell] += not (extra | lacking) & {CONCEPT, PRIOR, RUNS}

    def worst(counts: dict[str, Counter], kind: str, among: list[str]) -> str:
        name = max(among, key=lambda name: counts[name][kind])
        return f"{name} ({counts[name][kind]} of {streams})" if counts[name][kind] else ""

    print_header("Finding", "Families without", "False", "Most in", "With", "Found", "Most missed")
    for kind in KINDS:
        row: list[object] = [f"`{kind}`"]
        without = [name for name in names if kind not in FAMILIES[name].has + FAMILIES[name].may]
        having = [name for name in names if kind in FAMILIES[name].has]
        for among, counts in ((without, false), (having, missed)):
            share = sum(counts[name][kind] for name in among) / streams / max(1, len(among))
            shown = f"{share if counts is false else 1 - share:.1%}"
            row += [len(among), shown, worst(counts, kind, among)] if among else [0, "", ""]
        print_row(*row)
    print()
    print_header("Drift", "Runs", "Streams", "Right")
    for cell in sorted(cells):
        print_row(*cell, cells[cell], f"{right[cell] / cells[cell]:.1%}")
    if located:
        print(f"\nAbrupt changes are counted and placed rightly in {np.mean(located):.1%}.\n")
    for name in names:
        if false[name] or missed[name]:
            print(f"{name}: false {dict(false[name])}, missed {dict(missed[name])}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])
