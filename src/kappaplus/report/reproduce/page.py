"""The page of the reproduction, its summary for a terminal, and its files."""

from collections.abc import Sequence

from kappaplus.evaluation.results import Evaluation
from kappaplus.experiments.reproduce.published import (
    ADAPTIVE,
    AUGMENTED,
    NO_CHANGE,
    SIMPLE,
    THIRD_AUE,
)
from kappaplus.experiments.reproduce.results import Measured, Reproduction
from kappaplus.report.chart import Chart
from kappaplus.report.diagnosis import autocorrelation_charts, independence_sentence
from kappaplus.report.page import Page, Part, Points, Section
from kappaplus.report.reproduce import tables
from kappaplus.report.reproduce.charts import (
    MEASURES,
    curve_chart,
    dot_chart,
    prior_chart,
    sweep_chart,
)
from kappaplus.report.table import Table, number, percent

_FILES = {
    "rebuilt": "The paper ran the table on the raw Elec2 file, with a date, a day and gaps. We "
    "rebuilt that as nearly as the embedded data allows; --electricity FILE takes your own copy.",
    "raw": "The paper ran the table on the raw Elec2 file, and so did we.",
    "other": "The paper ran the table on the raw Elec2 file, with 45,312 rows, a date, a day and "
    "gaps. This file is another version, so the figures need not agree.",
}


def reproduction_page(found: Reproduction) -> Page:
    ran, methods = _ran(found.table1), _methods(found)
    facts = [
        (percent(found.diagnosis.no_change), "No-Change on Electricity"),
        (f"{sum(m.agrees for m in ran)} of {len(ran)}", "rows of Table 1 within a point"),
        (f"{len(_winners(methods))} of {len(methods)}", "methods of Table 2 beat it"),
        (
            f"{len(_winners(methods, with_price=False))} of {len(methods)}",
            "beat it without nswprice",
        ),
    ]
    sections = [
        _overview(found),
        _table1(found),
        _table2(found),
        _dependence(found),
        _simple_learners(found.electricity),
        _adaptive_learners("Electricity", found.electricity),
        _adaptive_learners("Covertype", found.covertype),
        Section("The slides in figures", [tables.slides_table(found)]),
        _unidentified(found),
    ]
    title = "Žliobaitė (2013) and Bifet et al. (2013), redone"
    return Page(title, _table1_sentence(found), sections, _table2_sentence(found), facts)


def reproduction_summary(found: Reproduction) -> list[Part]:
    return [
        f"{_table1_sentence(found)} {_FILES[found.version]}",
        tables.table1(found),
        _differences(found.table1),
        f"{_table2_sentence(found)} The published figures are quoted.",
        tables.table2(found),
        _differences(found.table2),
    ]


def reproduction_files(found: Reproduction) -> dict[str, bytes]:
    """The page, each table as CSV and LaTeX, and each figure as a PDF, by file name."""
    from kappaplus.report.render.drawing import to_bytes
    from kappaplus.report.render.html import render_page

    page = reproduction_page(found)
    files = {"report.html": render_page(page).encode()}
    for table in page.parts(Table):
        files[f"{table.name}.csv"] = table.to_csv().encode()
        files[f"{table.name}.tex"] = table.to_latex().encode()
    return files | {f"{chart.name}.pdf": to_bytes(chart, "pdf") for chart in page.parts(Chart)}


def _ran(table: Sequence[Measured]) -> list[Measured]:
    return [measured for measured in table if measured.score]


def _methods(found: Reproduction) -> list[Measured]:
    return [measured for measured in _ran(found.table2) if measured.row.name != NO_CHANGE]


def _winners(methods: Sequence[Measured], with_price: bool = True) -> list[str]:
    """Those whose interval for κ+ lies above 0."""
    scores = {m.row.name: m.score if with_price else m.without_price for m in methods}
    lows = {
        name: s.kappa_plus_interval[0] for name, s in scores.items() if s and s.kappa_plus_interval
    }
    return [name for name, low in lows.items() if low is not None and low > 0]


def _table1_sentence(found: Reproduction) -> str:
    ran = _ran(found.table1)
    return (
        f"On {found.file}, {sum(measured.agrees for measured in ran)} of the {len(ran)} rows of "
        "Table 1 that could be rerun are within a point of the paper."
    )


def _table2_sentence(found: Reproduction) -> str:
    methods = _methods(found)
    winners, without_price = _winners(methods), _winners(methods, with_price=False)
    names = f": {', '.join(winners)}" if winners else ""
    better = [m.row.name for m in methods if m.score and m.score.verdict == "better"]
    return (
        f"Rerun under one protocol, {len(winners)} of Table 2's {len(methods)} methods clearly "
        f"beat No-Change{names}. Without nswprice, on which the label is a rule, "
        f"{', '.join(without_price) or 'none'} did. Against the strongest blind baseline, "
        f"{', '.join(better) or 'none'} got the verdict better. Many of ours are reconstructions."
    )


def _differences(table: Sequence[Measured]) -> Points:
    def lead(measured: Measured) -> str:
        if measured.difference is None:
            return f"{measured.row.name}, not run"
        side = "above" if measured.difference > 0 else "below"
        return f"{measured.row.name}, {number(abs(measured.difference), 1)} points {side}"

    return Points([(lead(m), m.reason) for m in table if m.needs_reason])


def _overview(found: Reproduction) -> Section:
    text = (
        "“The note” is Žliobaitė, How good is the Electricity benchmark for evaluating concept "
        "drift adaptation (2013). “The slides” are those of Bifet, Read, Žliobaitė, Pfahringer and "
        "Holmes, Pitfalls in benchmarking data stream classification and how to avoid them (ECML "
        "PKDD 2013). The note calls No-Change the “moving average of one”."
    )
    charts = [
        dot_chart("table1_dots", "Table 1: MOA's learners", found.table1),
        dot_chart("table2_dots", "Table 2: the literature", found.table2),
    ]
    return Section("Published and rerun, against No-Change", [text, *charts])


def _table1(found: Reproduction) -> Section:
    parts: list[Part] = [_FILES[found.version], tables.table1(found), _differences(found.table1)]
    return Section("The note: MOA's learners (Table 1)", parts)


def _table2(found: Reproduction) -> Section:
    introduction = (
        "The published figures come from different rows, features and protocols, so they do not "
        "rank the methods. Ours share one protocol. Their parameters were fixed beforehand, so a "
        "reconstruction that matches its published figure is not thereby shown to be faithful."
    )
    return Section(
        "The note: the literature (Table 2)",
        [
            introduction,
            tables.table2(found),
            tables.relatives_table(found),
            "Where ours differs from the published figure by more than a point:",
            _differences([*found.table2, *found.relatives]),
            tables.protocols_table(found),
            tables.sources_table(found),
        ],
    )


def _dependence(found: Reproduction) -> Section:
    never, always = found.sweep[0], found.sweep[-1]
    text = (
        f"{independence_sentence(found.diagnosis)} So alarms that know nothing take the majority "
        f"class from {percent(never.accuracy)} to {percent(always.accuracy)}; on shuffled rows "
        f"they take it down to {percent(always.shuffled_accuracy)}. The autocorrelation is the "
        "note's Figure 1, and is in the slides too."
    )
    charts = [*autocorrelation_charts(found.diagnosis), sweep_chart(found)]
    title = "The note: runs of labels, and random alarms (Figures 1 and 2)"
    return Section(title, [text, *charts, tables.sweep_table(found)])


def _simple_learners(electricity: Evaluation) -> Section:
    assert electricity.curves is not None
    text = (
        "The slides' “magic classifier” is No-Change. Each point covers the last "
        f"{number(electricity.curves.window)} rows. From here on, Electricity is the embedded data."
    )
    charts = [
        curve_chart("simple_accuracy", "Accuracy", electricity, "accuracy", SIMPLE, majority=True),
        curve_chart("simple_kappa", "κ", electricity, "kappa", SIMPLE),
        prior_chart(electricity),
    ]
    return Section("The slides: VFDT and naive Bayes on Electricity", [text, *charts])


def _adaptive_learners(name: str, evaluation: Evaluation) -> Section:
    scores = {score.learner: score for score in evaluation.results}
    changes = " and ".join(
        f"from {percent(scores[plain].kappa_plus)} to {percent(scores[augmented].kappa_plus)} for "
        f"{plain}"
        for plain, augmented in zip(ADAPTIVE, AUGMENTED, strict=True)
    )
    charts = [
        curve_chart(
            f"{name.lower()}{stem}_{key}", f"{name}, {words}{suffix}", evaluation, key, shown
        )
        for key, words in MEASURES.items()
        for stem, suffix, shown in (("", "", ADAPTIVE), ("_swt", " with SWT", AUGMENTED))
    ]
    text = f"SWT shows a learner the last label. That takes κ+ {changes}."
    assert evaluation.curves is not None
    text += f" Each point covers the last {number(evaluation.curves.window)} rows."
    return Section(f"The slides: HAT and Leveraging Bagging on {name}", [text, *charts])


def _unidentified(found: Reproduction) -> Section:
    printed, candidates = THIRD_AUE.accuracy or 0, found.aue_candidates
    nearest = min(candidates, key=lambda measured: abs((measured.accuracy or 0) - printed))
    text = (
        f"The note prints {printed}% for {THIRD_AUE.name}, with nearly the time and memory of "
        f"AUE1. The nearest of these {len(candidates)} guesses is {nearest.row.name}, with "
        f"{number(nearest.accuracy, 1)}% and {number(nearest.megabytes, 2)} MB, where AUE1 takes "
        f"{number(candidates[0].megabytes, 2)} MB. A near accuracy alone identifies nothing, so we "
        "leave the row empty."
    )
    return Section("The third AUE row of Table 1", [text, tables.candidates_table(found)])
