"""What any release stored still opens, knows what it knew and goes on learning.

A failure here after a change of fields means that the class needs a new version and a migration:
see docs/stored-files.md.
"""

import json
import pickle
import shutil
import zipfile

import pytest

import kappaplus as kp
from tests.storage import fixtures

FOLDERS = sorted(fixtures.RELEASED.iterdir())
ANSWERS = {folder: json.loads((folder / "answers.json").read_text()) for folder in FOLDERS}
MODELS = [path for folder in FOLDERS for path in sorted(folder.glob("*.model"))]
TRUTH = "".join(label for _, label in fixtures.examples()[fixtures.LEARNED :])

# Learners whose method was changed on purpose after that release.
IMPROVED = {"0.1.0": {"SeasonalNaive", "TemporalEnsemble"}}


def agreement(first, second):
    return sum(a == b for a, b in zip(first, second, strict=True)) / len(first)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_answers_as_it_did(path):
    expected, found = ANSWERS[path.parent][path.stem], fixtures.later_answers(kp.load(path))
    if path.stem not in IMPROVED.get(path.parent.name, ()):
        assert found == expected
        return
    assert agreement(found["frozen"], expected["frozen"]) >= 0.97
    assert agreement(found["learning"], TRUTH) >= agreement(expected["learning"], TRUTH) - 0.02


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_pickles_answer_as_they_did(folder):
    with zipfile.ZipFile(folder / "pickles.zip") as zipped:
        loaded = {name: pickle.loads(zipped.read(name)) for name in zipped.namelist()}
    untrained, new = loaded.pop("untrained"), kp.OzaBag(kp.Perceptron(), n_models=2)
    assert fixtures.later_answers(untrained) == fixtures.later_answers(new)
    for name, subject in loaded.items():
        later = (
            fixtures.later_answers if isinstance(subject, kp.Learner) else fixtures.later_signals
        )
        assert later(subject) == ANSWERS[folder][name], name


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_checkpoint_resumes_to_the_result_of_an_unbroken_run(folder, tmp_path):
    stream, learners = fixtures.write_stream(tmp_path / "stream.csv"), fixtures.CHECKPOINT_LEARNERS
    options = fixtures.CHECKPOINT_OPTIONS
    resumed = kp.evaluate(
        stream, learners, checkpoint=shutil.copy(folder / "run", tmp_path), **options
    )
    assert f"Resumed after row {fixtures.LEARNED}." in resumed.notes()
    found, unbroken = resumed.to_dict(), kp.evaluate(stream, learners, **options).to_dict()
    assert [result["accuracy"] for result in found["results"]] == ANSWERS[folder]["run"]
    assert found["baselines"] == unbroken["baselines"]
