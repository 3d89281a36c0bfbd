"""River's models in an evaluation here, beside River's own loop: python -m benchmarks.foreign"""

import time
from functools import partial

from river import evaluate, forest, linear_model, metrics, preprocessing, tree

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
