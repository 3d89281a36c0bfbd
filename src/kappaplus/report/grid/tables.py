"""The tables of a grid."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from kappaplus.analysis.intervals import ALPHA
from kappaplus.analysis.ranks import Ranking
from kappaplus.evaluation.metrics import METRICS
from kappaplus.experiments.grid.detection import FIGURES, of_cell
from kappaplus.experiments.grid.summary import Layer, Summary, measure_of
from kappaplus.recipes.specs import plain_name
from kappaplus.report.table import Column, Table, counted

_FAILED = "failed"
_HEADINGS = {
    "kappa": "κ %",
    "kappa_plus": "κ+ %",
    "kappa_m": "κM %",
    "seconds": "Seconds",
    "megabytes": "Model MB",
} | {name: metric.title + " %" * metric.in_percent for name, metric in METRICS.items()}
_DATASET, _LEARNER = Column("dataset", "Dataset", "name"), Column("learner", "Learner", "name")
_DELAY, _VERDICT = Column("delay", "Delay", "number"), Column("verdict", "Verdict")
_AVERAGE_RANK = Column("average_rank", "Average rank", "number", 2)

Pair = tuple[str, str]  # a dataset and a method


def stem(name: str, summary: Summary, layer: Layer) -> str:
    """A file's name, which tells the delay if the grid has several."""
    return f"{name}-delay-{layer.delay}" if len(summary.layers) > 1 else name


def title_of(measure: str) -> str:
    return _HEADINGS[measure].removesuffix(" %")


def measure_column(measure: str, key: str, heading: str = "", **options: Any) -> Column:
    if _HEADINGS[measure].endswith("%"):
        return Column(key, heading or _HEADINGS[measure], "percent", 1, **options)
    return Column(key, heading or _HEADINGS[measure], "number", 3, **options)


def _over_seeds(summary: Summary) -> str:
    seeds = len(summary.seeds)
    spread = (
        f"Mean over {counted(seeds, 'seed')}, ± the standard deviation unless that rounds to 0."
    )
    return spread if seeds > 1 else "One seed."


def summary_table(summary: Summary) -> Table:
    """A row for each dataset, delay and learner."""
    always = summary.metric, "kappa_plus"
    columns = [
        measure_column(key, key, pair="spread", optional=key not in always)
        for key in summary.measures
    ]
    rows: list[list[Any]] = []
    for dataset in summary.datasets:
        for layer in summary.layers:
            for learner in summary.learners:
                average = layer.averages.get((dataset, learner))
                figures = [average.measures[key] if average else None for key in summary.measures]
                verdict = average.verdict if average else _FAILED
                rows.append([dataset, layer.delay, learner, *figures, verdict])
    return Table(
        "summary",
        [_DATASET, _DELAY, _LEARNER, *columns, _VERDICT],
        rows,
        f"{_over_seeds(summary)} A verdict is against the strongest blind baseline, and is "
        "mixed if the seeds disagree.",
        reference={index for index, row in enumerate(rows) if row[2] in summary.baselines},
    )


def cells_table(summary: Summary) -> Table:
    """A row for each finished cell."""
    more = [
        Column("detector", "Detector", "name"), Column("alarms", "Alarms", "number"),
        Column("alarm_verdict", "Alarm verdict"), Column("chosen", "Chosen", "name"),
        Column("fits", "Fits", "number"),
    ]  # fmt: skip
    columns = [
        _DATASET,
        _DELAY,
        Column("seed", "Seed", "number"),
        _LEARNER,
        Column("scored", "Scored", "number"),
        *(measure_column(key, key) for key in summary.measures),
        Column("kappa_plus_interval", "95% interval", "percent", 1, pair="interval"),
        _VERDICT,
        *(c for c in more if any(cell.get(c.key) is not None for cell in summary.cells)),
    ]
    rows: list[list[Any]] = [
        [measure_of(cell, column.key) for column in columns] for cell in summary.cells
    ]
    if summary.detecting:
        columns += [Column(f"detection_{key}", key, "number", 2, "chance") for key in FIGURES]
        for row, cell in zip(rows, summary.cells, strict=True):
            row += (
                of_cell(cell["detection"]).values()
                if cell.get("detection")
                else [None] * len(FIGURES)
            )
    return Table("cells", columns, rows)


def by_dataset(
    name: str,
    datasets: list[str],
    methods: list[str],
    figures: Mapping[Pair, Any],
    column: Callable[[str, str], Column],
    caption: str,
    *,
    best: Collection[Pair] = (),
    baselines: Collection[str] = (),
    ranks: Mapping[str, float] | None = None,
    absent: str | None = None,
) -> Table:
    """Methods against datasets, the longer list running down the page. ``column`` makes one from
    a key and a heading. Average ``ranks`` follow the last dataset."""
    if methods_down := len(methods) >= len(datasets):
        first, down, across = _LEARNER, methods, datasets
        pairs = [[(dataset, method) for dataset in across] for method in down]
    else:
        first, down, across = _DATASET, datasets, methods
        pairs = [[(dataset, method) for method in across] for dataset in down]
    columns = [first, *(column(key, plain_name(key)) for key in across)]
    rows = [[key, *(figures.get(pair, absent) for pair in pairs[i])] for i, key in enumerate(down)]
    footer = []
    if ranks and methods_down:
        columns.append(_AVERAGE_RANK)
        rows = [[*row, ranks.get(row[0])] for row in rows]
    elif ranks:
        footer = [[_AVERAGE_RANK.heading, *(_AVERAGE_RANK.show(ranks.get(m)) for m in methods)]]
    strong = {(i, j) for i, row in enumerate(pairs) for j, p in enumerate(row, 1) if p in best}
    reference = {index for index, key in enumerate(down) if key in baselines}
    return Table(name, columns, rows, caption, strong, reference, footer)


def measure_table(summary: Summary, layer: Layer, measure: str) -> Table:
    figures = {pair: average.measures[measure] for pair, average in layer.averages.items()}
    best, sign = set(), METRICS[measure].sign if measure in METRICS else 1
    for dataset in summary.datasets if measure not in ("seconds", "megabytes") else ():
        means = {
            m: sign * found[0] for m in summary.learners if (found := figures.get((dataset, m)))
        }
        best |= {(dataset, m) for m, mean in means.items() if mean == max(means.values())}
    bold = " The best on each dataset is in bold." if best else ""
    return by_dataset(
        stem(measure, summary, layer), summary.datasets, summary.learners, figures,
        partial(measure_column, measure, pair="spread"),
        f"{_HEADINGS[measure]}. {_over_seeds(summary)}{bold}",
        best=best, baselines=summary.baselines, absent=_FAILED,
        ranks=layer.ranking.average_ranks if layer.ranking and measure == summary.metric else None,
    )  # fmt: skip


def control_table(summary: Summary, layer: Layer) -> Table:
    """The control against each other ranked method."""
    control = plain_name(layer.contests[0].control)
    columns = [
        Column("rival", f"{control} against", "name"),
        *(Column(key, key.title(), "number") for key in ("wins", "ties", "losses")),
        Column("rank_p_value", "Rank p", "p", 3),
        Column("wilcoxon_p_value", "Wilcoxon p", "p", 3),
        Column("control_better", "P(better)", "p", 2),
        Column("equivalent", "P(equivalent)", "p", 2),
        Column("rival_better", "P(worse)", "p", 2),
    ]
    rows = [[getattr(contest, column.key) for column in columns] for contest in layer.contests]
    rope = METRICS[summary.metric].show_lead(summary.rope).removeprefix("+")
    return Table(
        stem("control", summary, layer), columns, rows,
        f"Datasets on which {control} is ahead, level and behind. Both p-values have Holm's "
        f"correction, and are bold below {ALPHA}. The probabilities are the Bayesian signed-rank "
        f"test's, for which a gap within {rope} is none.",
        strong={(i, j) for i, row in enumerate(rows) for j in (4, 5) if row[j] < ALPHA},
    )  # fmt: skip


def ranks_table(summary: Summary, layer: Layer, ranking: Ranking) -> Table:
    datasets = counted(ranking.datasets, "dataset")
    return Table(
        stem("ranks", summary, layer),
        [
            _LEARNER,
            _AVERAGE_RANK,
            Column("datasets_better", "Beats blind baselines on", "number"),
        ],
        [[name, rank, layer.wins(name)] for name, rank in ranking.average_ranks.items()],
        f"Ranks by mean {METRICS[summary.metric].noun} over {datasets}; "
        "1 is best. The last column counts the datasets on which every seed's verdict is better.",
        reference={i for i, name in enumerate(ranking.average_ranks) if name in summary.baselines},
    )


def friedman_table(summary: Summary, layer: Layer, ranking: Ranking) -> Table:
    columns = [
        Column("datasets", "Datasets", "number"),
        Column("friedman_statistic", "Friedman χ²", "number", 2),
        Column("friedman_p_value", "p", "p", 4),
        Column("critical_difference", "Critical difference", "number", 2),
    ]
    row = [getattr(ranking, column.key) for column in columns]
    return Table(stem("friedman", summary, layer), columns, [row])


def pairs_table(summary: Summary, layer: Layer, ranking: Ranking) -> Table:
    columns = [
        Column("better", "Ranked ahead", "name"),
        Column("worse", "Ranked behind", "name"),
        Column("nemenyi_p_value", "Nemenyi p", "p", 4),
        Column("wilcoxon_holm_p_value", "Wilcoxon-Holm p", "p", 4),
    ]
    rows = [[getattr(pair, column.key) for column in columns] for pair in ranking.pairs]
    return Table(
        stem("post_hoc", summary, layer),
        columns,
        rows,
        f"Both tests are corrected for the number of pairs. Bold is below {ranking.alpha}.",
        strong={(i, j) for i, row in enumerate(rows) for j in (2, 3) if row[j] < ranking.alpha},
    )
