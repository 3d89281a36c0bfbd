"""The page of a grid, and the files for a paper."""

from collections import Counter
from collections.abc import Iterator

from kappaplus.experiments.grid.summary import Layer, Summary
from kappaplus.recipes.specs import plain_name
from kappaplus.report.chart import Chart
from kappaplus.report.grid import charts, tables
from kappaplus.report.grid.detection import detection_parts, detection_tables
from kappaplus.report.page import Page, Part, Points, Section
from kappaplus.report.table import Table, counted

_MOST_CURVES = 8  # more would bury the page, and take longer to draw than many grids to run
_MOST_PAIRS_SHOWN = 66


def grid_page(summary: Summary) -> Page:
    counts = [
        (len(summary.datasets), "dataset"),
        (len(summary.learners) - len(summary.baselines), "learner"),
        (len(summary.baselines), "blind baseline"),
        (len(summary.seeds), "seed"),
        (len(summary.cells), "cell"),
    ]
    return Page(
        f"Grid: {summary.title}",
        leader_sentence(summary, summary.layers[0]),
        list(_sections(summary)),
        " ".join([friedman_sentence(summary.layers[0]), *summary.caveats]),
        [(f"{count:,}", noun if count == 1 else f"{noun}s") for count, noun in counts],
    )


def grid_summary(summary: Summary) -> list[Part]:
    """For a terminal or a notebook."""
    parts: list[Part] = [tables.summary_table(summary)]
    for layer in summary.layers:
        parts.append(f"{leader_sentence(summary, layer)} {friedman_sentence(layer)}".strip())
        if layer.ranking and layer.ranking.datasets > 1:
            parts.append(tables.ranks_table(summary, layer, layer.ranking))
    return [*parts, *summary.caveats]


def grid_files(summary: Summary) -> dict[str, bytes]:
    """The page, each table in three formats and each figure as a PDF, by file name."""
    from kappaplus.report.render.drawing import to_bytes
    from kappaplus.report.render.html import render_page

    page = grid_page(summary)
    all_tables = [tables.summary_table(summary), *page.parts(Table)]
    for layer in summary.layers:
        all_tables += detection_tables(summary, layer)
        if layer.ranking and layer.ranking.pairs:
            all_tables.append(tables.friedman_table(summary, layer, layer.ranking))
            all_tables.append(tables.pairs_table(summary, layer, layer.ranking))
    texts = {
        "report.html": render_page(page),
        "cells.csv": tables.cells_table(summary).to_csv(),
    }
    for table in all_tables:
        texts[f"{table.name}.tex"] = table.to_latex()
        texts[f"{table.name}.md"] = table.to_markdown()
        texts[f"{table.name}.csv"] = table.to_csv()
    figures = {f"{chart.name}.pdf": to_bytes(chart, "pdf") for chart in page.parts(Chart)}
    return {name: text.encode() for name, text in texts.items()} | figures


def failures(summary: Summary) -> list[tuple[str, str]]:
    """Which cells failed and why. Seeds and delays that fail alike share an item."""
    alike = Counter(
        (cell.get("method", cell["learner"]), cell["dataset"], cell["error"])
        for cell in summary.failed
    )
    return [
        (f"{learner} failed on {dataset} in {counted(cells, 'cell')}", error)
        for (learner, dataset, error), cells in alike.items()
    ]


def leader_sentence(summary: Summary, layer: Layer) -> str:
    delay = _at_delay(summary, layer)
    if layer.ranking is None:
        return f"No learner has a score on every dataset{delay}."
    ranks = layer.ranking.average_ranks
    leader, *level = (name for name, rank in ranks.items() if rank == min(ranks.values()))
    where = f"{counted(layer.ranking.datasets, 'dataset')}{delay}"
    tie = f", level with {counted(len(level), 'other')}" if level else ""
    leads = f"has the best average rank over {where}{tie}"
    blind, wins, leader = leader in summary.baselines, layer.wins(leader), plain_name(leader)
    if blind:
        return f"{leader}, which never looks at the inputs, {leads}."
    if wins:
        return f"{leader} {leads}, and beats every blind baseline on {counted(wins, 'dataset')}."
    return f"{leader} {leads}, but on no dataset is it shown to beat every blind baseline."


def friedman_sentence(layer: Layer) -> str:
    ranking = layer.ranking
    if ranking is None:
        return ""
    if ranking.friedman_p_value is None:
        return "Ranks can be tested only over two datasets or more."
    test = f"Friedman χ² = {ranking.friedman_statistic:.2f}, p = {ranking.friedman_p_value:.2g}"
    if ranking.friedman_p_value >= ranking.alpha:
        return f"The differences in rank could be chance ({test})."
    return (
        f"The ranks differ by more than chance ({test}). Two learners differ if their average "
        f"ranks are {ranking.critical_difference:.2f} or more apart."
    )


def _sections(summary: Summary) -> Iterator[Section]:
    if summary.failed:
        yield Section("Failed cells", [Points(failures(summary))])
    for layer in summary.layers:
        yield Section(f"Ranks{_at_delay(summary, layer)}", list(_rank_parts(summary, layer)))
        if summary.detecting:
            parts = list(detection_parts(summary, layer))
            yield Section(f"Detection{_at_delay(summary, layer)}", parts)
        yield from _score_sections(summary, layer)
    if len(summary.datasets) <= _MOST_CURVES:
        first = summary.layers[0]
        lead = f"κ+ over recent rows{_at_delay(summary, first)}, averaged over seeds."
        curves = [charts.curve_chart(summary, first, name) for name in summary.datasets]
        yield Section("Along each stream", [lead, *curves])
    for layer in summary.layers:
        if layer.ranking and 0 < len(layer.ranking.pairs) <= _MOST_PAIRS_SHOWN:
            pairs = tables.pairs_table(summary, layer, layer.ranking)
            yield Section(f"Post-hoc tests{_at_delay(summary, layer)}", [pairs])


def _at_delay(summary: Summary, layer: Layer) -> str:
    delay = layer.delay if layer.delay.rows is None else f"{layer.delay.rows:,}"
    return f" at a delay of {delay}" if layer.delay or len(summary.layers) > 1 else ""


def _rank_parts(summary: Summary, layer: Layer) -> Iterator[Part]:
    if layer is not summary.layers[0]:
        yield f"{leader_sentence(summary, layer)} {friedman_sentence(layer)}"
    if (ranking := layer.ranking) is None:
        return
    left_out = [name for name in summary.datasets if name not in layer.ranks]
    left_out += [name for name in summary.ranked if name not in ranking.average_ranks]
    if left_out:
        yield f"Left out of the ranks for want of a score: {plain_name('; '.join(left_out))}."
    if ranking.pairs:
        yield charts.critical_difference_chart(summary, layer, ranking)
    yield tables.ranks_table(summary, layer, ranking)
    if layer.contests:
        yield tables.control_table(summary, layer)
    if ranking.pairs:
        yield charts.rank_chart(summary, layer, ranking)


def _score_sections(summary: Summary, layer: Layer) -> Iterator[Section]:
    first = ["kappa_plus"] * (summary.metric == "accuracy")
    for measure in dict.fromkeys([*first, *summary.metrics, "kappa_plus", "accuracy"]):
        table = tables.measure_table(summary, layer, measure)
        yield Section(tables.title_of(measure) + _at_delay(summary, layer), [table])
    parts: list[Part] = [tables.measure_table(summary, layer, m) for m in ("seconds", "megabytes")]
    if layer.trade_offs:
        parts.append(charts.trade_off_chart(summary, layer))
    yield Section(f"Time and memory{_at_delay(summary, layer)}", parts)
