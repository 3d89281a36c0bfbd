import pytest

from kappaplus.evaluation.loop import prequential
from kappaplus.recipes.registry import as_learner
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream


@pytest.fixture(scope="session")
def electricity():
    stream = open_stream("electricity", ReadOptions(limit=2000))
    return [
        (x, stream.schema.classes[label])
        for block in stream.blocks()
        for x, label in zip(stream.schema.records(block.x), block.labels, strict=True)
    ]


@pytest.fixture
def predicted():
    """The labels that an evaluation predicts, from the second row on."""

    def run(data, learner, **options):
        stream, codes = open_stream(data, ReadOptions()), []
        observers = [lambda block, predictions, scored: codes.extend(predictions[0])]
        prequential(stream, [as_learner(learner)], observers=observers, **options)
        return [None if code < 0 else stream.schema.classes[code] for code in codes[1:]]

    return run


@pytest.fixture
def own_loop():
    """The labels that a model predicts in a plain loop, from the second row on."""

    def run(data, model):
        predictions = []
        for x, label in data:
            predictions.append(model.predict_one(x))
            model.learn_one(x, label)
        return predictions[1:]

    return run
