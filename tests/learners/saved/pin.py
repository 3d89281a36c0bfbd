"""Writes the fixtures of the current format version: ``python -m tests.learners.saved.pin``.

Run it for a new learner, or after raising `archive.FORMAT_VERSION`. The folder of a version that
has been released must stay as it is, and its models must still open.
"""

import json
from pathlib import Path

import kappaplus as kp
from kappaplus.compiled.random import Seed
from kappaplus.learners.core.driver import Driver
from kappaplus.recipes import registry
from kappaplus.storage import archive
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

HERE = Path(__file__).parent
CURRENT = HERE / f"version{archive.FORMAT_VERSION}"
LEARNED, RESUMED = 600, 200
MODELS = {
    "bagging": "SWT(LeveragingBag(n_models=2, seed=3), lags=2)",
    "chunks": "AUE2(n_models=2, chunk_size=250)",
    "forest": "AdaptiveRandomForest(n_models=2)",
    "neighbours": "TemporalCorrection(KNN(window=50))",
    "reset": "DriftReset(HoeffdingAdaptiveTree(grace_period=50), EDDM)",
}


def examples():
    stream = open_stream("electricity", ReadOptions(limit=LEARNED + RESUMED))
    return [
        (x | {("half", 1): "pm" if x["period"] > 0.5 else "am"}, stream.schema.classes[label])
        for block in stream.blocks()
        for x, label in zip(stream.schema.records(block.x), block.labels, strict=True)
    ]


def resumed(model):
    """The first letter of each prediction on the rows that follow."""
    letters = ""
    for x, label in examples()[LEARNED:]:
        letters += model.predict_one(x)[0]
        model.learn_one(x, label)
    return letters


def names():
    """All that a saved file refers to by name: parameters, and the fields of kernels."""
    found = {}
    for name, cls in registry.NAMES.items():
        recipe = cls().replace(n_models=2) if "n_models" in cls().parameters() else cls()
        found[f"{name}()"] = " ".join(sorted(recipe.parameters()))
        built = recipe.build(Seed())
        for state in (Driver(built) if name in registry.LEARNERS else built).walk():
            key = f"{type(state).__module__}.{type(state).__name__}".removeprefix("kappaplus.")
            found[key] = " ".join(sorted(state.fields))
    return dict(sorted(found.items()))


def main():
    predictions = {}
    for name, spec in MODELS.items():
        model = registry.as_learner(spec)
        for example in examples()[:LEARNED]:
            model.learn_one(*example)
        model.save(CURRENT / f"{name}.model")
        predictions[name] = resumed(kp.load(CURRENT / f"{name}.model"))
    for name, content in {"predictions": predictions, "names": names()}.items():
        (CURRENT / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    main()
