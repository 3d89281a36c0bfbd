"""River's models here beside River's own loop, and Retrain beside a backtest written by hand.

Run as ``python -m benchmarks.foreign``.
"""

import time
from functools import partial

import pandas as pd
from river import evaluate, forest, linear_model, metrics, preprocessing, tree
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

import kappaplus as kp
from kappaplus.evaluation.schedule import Schedule
from kappaplus.recipes.registry import as_learner
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

MODELS = [
    tree.HoeffdingTreeClassifier(),
    preprocessing.StandardScaler() | linear_model.LogisticRegression(),
    forest.ARFClassifier(seed=1),
]
BATCH_MODELS = [
    DecisionTreeClassifier(random_state=0),
    HistGradientBoostingClassifier(max_iter=30, random_state=0),
]


def best_of(run, repeats=3):
    """The least CPU time, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = run()
        times.append(time.process_time() - start)
    return min(times), result


def in_river(model, rows):
    return evaluate.progressive_val_score(rows, model.clone(), metrics.Accuracy()).get()


def here(model, data):
    return kp.evaluate(data, model, jobs=1).evaluation.results[0]


def own_work(model, batches):
    """What a result's ``seconds`` covers."""
    learner = as_learner(model)
    return [learner.run(batch) for batch in batches]


def by_hand(model, frame, every, window):
    x, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    hits = 0
    for start in range(every, len(frame), every):
        known, new = slice(max(0, start - window), start), slice(start, start + every)
        hits += (clone(model).fit(x[known], y[known]).predict(x[new]) == y[new]).sum()
    return hits / (len(frame) - every)


def backtests():
    frame = pd.DataFrame([x | {"label": y} for x, y in kp.stream("electricity")])
    print("\n| Refitted every 1,000 rows | By hand, s | `evaluate`, s | Ratio | Accuracies |")
    print("|---" * 5 + "|")
    for model in BATCH_MODELS:
        theirs, accuracy = best_of(partial(by_hand, model, frame, 1000, 5000), repeats=2)
        retrained = kp.Retrain(model, every=1000, window=5000)
        run = partial(kp.evaluate, frame, retrained, warm_up=1000, jobs=1)
        ours, result = best_of(run, repeats=2)
        figures = f"{theirs:.2f} | {ours:.2f} | {ours / theirs:.2f}"
        print(f"| {model} | {figures} | {accuracy:.2%}, {result.results[0].accuracy:.2%} |")


def main():
    stream = open_stream("electricity", ReadOptions())
    schedule = Schedule(stream.schema)
    batches = [schedule.advance(block).batch for block in stream.blocks()]
    rows = [
        (x, stream.schema.classes[label] == "UP")
        for block in stream.blocks()
        for x, label in zip(stream.schema.records(block.x), block.labels, strict=True)
    ]
    print(
        "| Model, on Electricity | River's loop, s | Own time here, s | All of `evaluate`, s "
        "| The same from dicts, s | Inside SWT, s | Accuracy: River, here |\n" + "|---" * 7 + "|"
    )
    for model in MODELS:
        theirs, accuracy = best_of(partial(in_river, model, rows))
        own, _ = best_of(partial(own_work, model, batches))
        ours, _ = best_of(partial(here, model, "electricity"))
        from_dicts, same_rows = best_of(partial(here, model, rows))
        wrapped, _ = best_of(partial(here, kp.SWT(model), "electricity"), repeats=2)
        name = repr(as_learner(model)).replace("|", r"\|")
        times = theirs, own, ours, from_dicts, wrapped
        cells = " | ".join(f"{seconds:.3f}" for seconds in times)
        print(f"| {name} | {cells} | {accuracy:.2%}, {same_rows.accuracy:.2%} |")


if __name__ == "__main__":
    main()
    backtests()
