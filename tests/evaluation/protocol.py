"""The protocol written out row by row, sharing no code with the package, and streams to test on."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from kappaplus.streams.memory import MemoryStream
from kappaplus.streams.stream import Block, Feature, Schema


class Cut(MemoryStream):
    """The same rows in blocks of a given size."""

    def __init__(self, stream, size):
        super().__init__(stream.schema, stream.rows)
        self.size = size

    def blocks(self, size=None):
        return self.rows.split(self.size)


def stream_of(labels, x=None, declared=True, **arrays):
    labels = np.asarray(labels, np.int64)
    x = np.zeros((len(labels), 1)) if x is None else x
    classes = max(labels.max(), np.max(arrays.get("predictions", 0))) + 1
    schema = Schema(
        [Feature(f"x{i}") for i in range(x.shape[1])],
        classes=[f"c{code}" for code in range(classes)],
        classes_declared=declared,
    )
    if "entities" in arrays:
        schema.entities = [f"e{code}" for code in range(arrays["entities"].max() + 1)]
    return MemoryStream(schema, Block(x, labels, **arrays))


def untidy_stream(rows=1500, seed=0, timed=False, declared=True):
    """Three classes in runs, seven entities, gaps in the labels and, if timed, late labels."""
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=rows)[np.cumsum(random.random(rows) < 0.3) % rows]
    x = labels[:, None] + random.normal(size=(rows, 2))
    labels[random.random(rows) < 0.05] = -1
    stream = stream_of(labels, x, declared, entities=random.integers(7, size=rows))
    if timed:
        times = np.cumsum(random.integers(3, size=rows)).astype(float)
        label_times = times + random.integers(-2, 40, size=rows)
        label_times[random.random(rows) < 0.05] = np.nan
        stream.rows = replace(stream.rows, times=times, label_times=label_times)
    return stream


def events(block, delay=0):
    """Each ("predict", row) and ("reveal", row), in order."""
    waiting = []
    for row in range(len(block)):
        now = row if block.label_times is None else block.times[row]
        for entry in sorted(waiting):
            simultaneous = block.times is not None and block.times[entry[1]] == block.times[row]
            if entry[0] <= now and not simultaneous:
                waiting.remove(entry)
                yield "reveal", entry[1]
        yield "predict", row
        due = row + delay + 1 if block.label_times is None else block.label_times[row]
        if block.labels[row] >= 0 and not np.isnan(due):
            waiting.append((max(due, now), row))


def commonest(counts):
    return min(counts, key=lambda label: (-counts[label], label))


def blind_predictions(block, delay=0):
    """The scored rows, and for each baseline its predictions on them."""
    counts, follows, latest, previous = Counter(), defaultdict(Counter), {}, {}
    scored, predictions = [], defaultdict(list)
    for event, row in events(block, delay):
        entity = 0 if block.entities is None else block.entities[row]
        label = block.labels[row]
        if event == "reveal":
            counts[label] += 1
            latest[entity] = label
            follows[previous[row]][label] += 1
            continue
        majority = commonest(counts) if counts else 0
        last = previous[row] = latest.get(entity, majority)
        pending = block.label_times is not None and np.isnan(block.label_times[row])
        if counts and label >= 0 and not pending:
            scored.append(row)
            predictions["no_change"].append(last)
            predictions["majority"].append(majority)
            predictions["transition"].append(commonest(follows[last]) if follows[last] else last)
    return np.array(scored), {key: np.array(values) for key, values in predictions.items()}


def figures(evaluation):
    """All that must be the same in two runs."""
    data = evaluation.to_dict()
    for result in data["results"]:
        del result["seconds"]
    del data["notes"], data["dataset"]
    return data, evaluation.curves
