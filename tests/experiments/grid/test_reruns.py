import json
import shutil
from pathlib import Path

import pytest

import kappaplus as kp
from kappaplus.common.errors import InputError
from kappaplus.experiments.grid import cell as cell_module
from kappaplus.experiments.grid.experiment import read_experiment

SMALL = {"datasets": ["SEA(rows=300)"], "learners": ["NaiveBayes"]}
TABLE = "x,y\n" + "".join(f"{row % 7},{'ab'[row % 7 > 3]}\n" for row in range(200))


def counts(outcome):
    return outcome.computed, outcome.reused, len(outcome.errors)


def test_a_cell_is_what_evaluate_gives(run):
    options = {"datasets": ["SEA"], "learners": ["OzaBag"], "limit": 1_500}
    outcome = run(options | {"seeds": [3, 4], "delays": [7]})
    cells = [outcome.records["SEA", 7, seed, "OzaBag()"]["result"] for seed in (3, 4)]
    alone = kp.evaluate("SEA", ["OzaBag"], limit=1_500, seed=3, delay=7).to_dict()
    for name in ("accuracy", "kappa_plus", "kappa_plus_interval", "verdict"):
        assert cells[0][name] == alone["results"][0][name]
    assert cells[0]["baselines"] == alone["baselines"] != cells[1]["baselines"]
    assert outcome.records["SEA", 7, 3, "NoChange()"]["result"]["kappa_plus"] == 0


def test_only_what_is_missing_or_changed_is_computed(run, tmp_path):
    assert counts(run(SMALL, tmp_path)) == (6, 0, 0)
    assert counts(run(SMALL, tmp_path)) == (0, 6, 0)
    renamed = {"name": "Bayes", "spec": "naivebayes()"}
    assert counts(run(SMALL | {"learners": [renamed, "Perceptron"]}, tmp_path)) == (1, 6, 0)
    assert counts(run(SMALL | {"seeds": [1, 2], "delays": [0, 1]}, tmp_path)) == (18, 6, 0)
    assert counts(run(SMALL | {"limit": 200}, tmp_path)) == (6, 0, 0)


@pytest.mark.parametrize("spec", ["{}", "Autocorrelated('{}', 0.5)"])
def test_a_file_is_known_by_its_content(run, tmp_path, spec):
    def run_on(name, content):
        (tmp_path / name).write_text(content)
        return counts(run(SMALL | {"datasets": [spec.format(tmp_path / name)]}, tmp_path))

    assert run_on("first.csv", TABLE) == (6, 0, 0)
    assert run_on("moved.csv", TABLE) == (0, 6, 0)
    assert run_on("first.csv", TABLE.replace("0,a", "0,b", 1)) == (6, 0, 0)


def test_a_worker_refuses_other_data_and_other_releases(tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_text(TABLE)
    cell, *_ = read_experiment(SMALL | {"datasets": [tmp_path / "rows.csv"]}).cells().values()
    (tmp_path / "rows.csv").write_text(TABLE + "1,b\n")
    assert "is not what it was" in cell_module.run_cell(cell)["error"]
    monkeypatch.setattr(cell_module, "__version__", "0.0")
    assert "A worker has kappaplus 0.0" in cell_module.run_cell(cell)["error"]


def test_damaged_cells_are_computed_again(run, tmp_path):
    run(SMALL, tmp_path)
    cut, empty, altered, other, intact, _ = sorted((tmp_path / "cells").iterdir())
    cut.write_bytes(cut.read_bytes()[:200])
    empty.write_bytes(b"")
    altered.write_text(altered.read_text().replace('"accuracy": 0.', '"accuracy": 0.9'))
    shutil.copy(intact, other)
    assert counts(run(SMALL, tmp_path)) == (4, 2, 0)
    assert counts(run(SMALL, tmp_path)) == (0, 6, 0)


def test_a_failing_cell_stops_no_other_and_is_tried_again(run, tmp_path, monkeypatch):
    def failing(stream, learners, **options):
        if repr(learners) == "[NaiveBayes()]" and options["seed"] == 2 and "SEA" in stream.name:
            raise MemoryError("too wide")
        return prequential(stream, learners, **options)

    prequential = cell_module.prequential
    experiment = SMALL | {"datasets": ["SEA", "Sine"], "seeds": [1, 2], "limit": 300}
    with monkeypatch.context() as patch:
        patch.setattr(cell_module, "prequential", failing)
        result = kp.grid(experiment, jobs=1)
        assert counts(run(experiment, tmp_path)) == (23, 0, 1)
    printed = result.to_dict()
    place = {"dataset": "SEA", "delay": 0, "seed": 2, "learner": "NaiveBayes()"}
    assert printed["failed"] == [place | {"error": "MemoryError: too wide"}]
    assert "NaiveBayes()" not in printed["rankings"][0]["average_ranks"]
    assert "NaiveBayes() failed on SEA in 1 cell: MemoryError: too wide" in result.notes()
    assert result.table().rows[0][-1] == "failed"
    assert counts(run(experiment, tmp_path)) == (1, 23, 0)


def test_a_grid_of_the_first_release_opens_whole(tmp_path):
    shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "cells")
    stored = [json.loads(file.read_text())["cell"] for file in (tmp_path / "cells").iterdir()]
    experiment = {"datasets": ["SEA"], "learners": ["NaiveBayes"], "limit": 3000}
    opened = kp.grid(experiment | {"release": "0.1.0"}, out=tmp_path, jobs=1).to_dict()
    assert (opened["reused"], opened["computed"], opened["failed"]) == (5, 0, [])
    results = {cell["recipe"]["learner"]: cell["result"] for cell in stored}
    assert all(cell.items() >= results[cell["learner"]].items() for cell in opened["cells"])


def test_a_folder_is_known_by_its_files(run, tmp_path):
    (folder := tmp_path / "days").mkdir()
    for day, computed in [(1, 6), (1, 0), (2, 6)]:
        (folder / f"day{day}.csv").write_text(TABLE)
        assert run(SMALL | {"datasets": [folder]}, tmp_path).computed == computed


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="Cannot write in"):
        kp.grid(SMALL, out=tmp_path / "out")
