import json
import os
import subprocess
import sys

SCRIPT = """
import json
import kappaplus as kp
from kappaplus.streams.sources import open_stream

tree = "HoeffdingTree(grace_period=20, tie_threshold=0.5)"
specs = [
    "SWT(HoeffdingAdaptiveTree(grace_period=20, tie_threshold=0.5))",
    "AdaHoeffdingOptionTree(grace_period=20, tie_threshold=0.5)",
    f"DriftReset(LeveragingBag({tree}, n_models=2), ADWIN)",
    f"AUE1({tree}, n_models=2, n_stored=3, chunk_size=60, n_folds=2)",
    "Perceptron(learning_rate=0.001)",
]
stream = open_stream("Agrawal(function=3, rows=250)")
block = next(stream.blocks())
answers = []
for spec in specs:
    model = kp.recipes.registry.as_learner(spec)
    for x, y in zip(stream.schema.records(block.x), block.labels.tolist()):
        answers.append(model.predict_one(x))
        model.learn_one(x, y)
print(json.dumps(answers))
"""


def answers(**settings):
    command = [sys.executable, "-W", "ignore", "-c", SCRIPT]
    return json.loads(subprocess.check_output(command, env=os.environ | settings))


def test_kernels_give_the_same_answers_as_plain_python():
    compiled = answers()
    assert {0, 1} <= set(compiled)
    assert answers(NUMBA_DISABLE_JIT="1") == compiled
