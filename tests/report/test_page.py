"""The evaluation page says the right thing, and holds together for any size of stream."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kappaplus as kp
from kappaplus.evaluation.results import Rival, Score
from kappaplus.report.chart import Chart
from kappaplus.report.evaluation import answer, wording
from kappaplus.report.evaluation.tables import comparison_table
from kappaplus.report.folding import fold

RANDOM = np.random.default_rng(1)


def log(classes, rows, accuracies):
    codes = np.repeat(RANDOM.integers(len(classes), size=rows), 3)[:rows]
    classes = np.array(classes)
    columns = {
        name: classes[np.where(RANDOM.random(rows) < accuracy, codes, codes - 1)]
        for name, accuracy in accuracies.items()
    }
    return kp.score(pd.DataFrame(columns | {"label": classes[codes]}), list(accuracies))


@pytest.fixture(scope="module")
def scored():
    return log(["a", "b"], 3000, {"weak": 0.6, "strong": 0.95, "middling": 0.75})


@pytest.mark.parametrize(
    ("verdicts", "opening"),
    [
        ("better", "Tree beats"),
        ("worse", "Tree loses to"),
        ("inconclusive", "Tree cannot be told from"),
        ("better better", "Both learners beat"),
        ("worse worse worse", "All 3 learners lose to"),
        ("worse inconclusive", "Neither learner is shown to beat"),
        ("worse inconclusive worse", "None of the 3 learners is shown to beat"),
        ("better inconclusive worse", "Only 1 of the 3 learners beats"),
        ("better better worse", "2 of the 3 learners beat"),
    ],
)
def test_the_answer_follows_the_verdicts_and_names_the_strongest(scored, verdicts, opening):
    evaluation = with_verdicts(scored, [(verdict, verdict) for verdict in verdicts.split()], True)
    assert answer.answer(evaluation, "learner") == (
        f"{opening} the majority class, which scores 75.0% without looking at the inputs; "
        "No-Change scores 74.0%."
    )


def with_verdicts(scored, verdicts, stands_out):
    """Each pair is a verdict, and the verdict against No-Change alone."""
    return replace(
        scored.evaluation,
        results=[Score("Tree()", verdict=own, no_change_verdict=alone) for own, alone in verdicts],
        baseline_scores={"no_change": Score("", 0.74), "majority": Score("", 0.75)},
        strongest_baseline="majority",
        rivals={"accuracy": Rival("majority", stands_out)},
    )


@pytest.mark.parametrize(
    ("verdicts", "opening", "ending"),
    [
        (("better", "better"), "beats", ""),
        (("worse", "worse"), "loses to", ""),
        (("inconclusive", "worse"), "is not shown to beat", ""),
        (("inconclusive", "better"), "beats", ", but is not shown to beat"),
        (("worse", "inconclusive"), "cannot be told from", ", but loses to"),
    ],
)
def test_the_answer_opens_with_no_change_and_says_only_what_is_true_of_it(
    scored, verdicts, opening, ending
):
    other = " the majority class (75.0%)" * bool(ending)
    assert answer.answer(with_verdicts(scored, [verdicts], False), "learner") == (
        f"Tree {opening} No-Change, which scores 74.0% without looking at the inputs"
        f"{ending}{other}."
    )


def test_the_running_verdict_uses_the_bounds_that_hold_at_any_time(scored):
    early = Score("Tree()", 0.9, verdict="better", margin_sequence=[-0.01, 0.08])
    line = wording.running_verdict(replace(scored.evaluation, results=[early]))
    assert line.endswith("Tree 90.0%, inconclusive (-1.0 to +8.0 points)")


def test_baselines_take_their_places_in_the_ranking(scored):
    table = scored.table()
    names = [row[0] for row in table.rows]
    assert names[0] == "strong"
    assert names.index("No-Change") < names.index("middling") < names.index("weak")
    assert names.index("No-Change") in table.reference
    assert table.strong == {(0, 0), (0, 1)}


def test_leads_are_the_bests_whichever_came_first(scored):
    accuracy = {result.learner: result.accuracy for result in scored.results}
    rows = comparison_table(scored.evaluation).rows
    assert [row[0] for row in rows] == ["middling", "weak"]
    for other, lead, (low, high), _ in rows:
        assert lead == pytest.approx(accuracy["strong"] - accuracy[other])
        assert 0 < low < lead < high


def test_the_ranking_marks_no_change_and_puts_dots_at_the_accuracies(scored):
    lines = scored.plot("ranking").axes[0].lines
    assert lines[0].get_label().startswith("No-Change")
    assert lines[0].get_xdata()[0] == scored.baselines["no_change"]
    dots = [line.get_xdata()[0] for line in lines if line.get_marker() != "None"]
    assert dots == sorted((result.accuracy for result in scored.results), reverse=True)


def test_users_text_stays_text_all_over_the_page():
    names = ["<script>a</script>", "$x^$", '"><img src=x>']
    page = log(names, 300, dict.fromkeys(names[:2], 0.8)).render("html")
    assert not re.search("<script|<img", page)
    assert all(name in html.unescape(page) for name in names)


@pytest.mark.parametrize(("classes", "rows"), [("ab", 1), ("ab", 2), ("abc", 9), ("a", 50)])
def test_tiny_and_constant_streams_show_no_nan(classes, rows):
    result = log(list(classes), rows, {"model": 1})
    for shown in (re.sub("<style.*</style>", "", result.render("html"), flags=re.S), str(result)):
        assert not re.search(r"\b(nan|inf|None)\b", shown)
    assert "NaN" not in result.render("json")


def test_forty_classes_and_twenty_models_stay_legible():
    models = {f"Model(width={i}, {'x=1, ' * 30})": 0.5 + i / 50 for i in range(20)}
    result = log([f"c{i}" for i in range(40)], 2000, models)
    for chart in result.page().parts(Chart):
        (legend,) = result.plot(chart.name).legends
        assert len(legend.get_texts()) <= 8


def test_specs_fold_at_brackets_and_commas():
    spec = "SWT(HoeffdingTree(grace_period=80), lags=2)"
    assert fold(spec, 20) == ["SWT(HoeffdingTree(", "grace_period=80),", "lags=2)"]
    assert fold(spec, 80) == [spec]
    assert fold("", 10) == [""]
