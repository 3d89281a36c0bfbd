from pathlib import Path

import pytest

import kappaplus as kp
from kappaplus.common.errors import InputError
from kappaplus.experiments.grid.experiment import read_experiment
from kappaplus.experiments.grid.methods import BASELINES

VALID = {"datasets": ["SEA"], "learners": ["NaiveBayes"]}
TABLE = "x,y\n1,a\n2,b\n3,a\n"


def test_sweeps_expand_in_specs_and_names():
    experiment = read_experiment(
        {
            "datasets": [{"name": "noise {noise}", "data": "SEA(noise={noise})"}],
            "learners": ["{base}", "SWT({base}, lags={lags})"],
            "sweep": {"noise": [0, 0.2], "base": ["NaiveBayes", "perceptron"], "lags": [2, 3]},
        }
    )
    assert {name: source.data for name, source in experiment.datasets.items()} == {
        "noise 0": "SEA(noise=0.0)",
        "noise 0.2": "SEA(noise=0.2)",
    }
    wrapped = [f"SWT({base}(), lags={n})" for base in ("NaiveBayes", "Perceptron") for n in (2, 3)]
    assert list(experiment.learners) == ["NaiveBayes()", "Perceptron()", *wrapped, *BASELINES]
    assert len(experiment.cells()) == 2 * 11


def test_repeats_count_once_and_a_listed_baseline_keeps_its_name():
    learners = ["naivebayes", kp.NaiveBayes(), {"name": "Persistence", "spec": "NoChange"}]
    experiment = read_experiment(
        {"datasets": ["sea", kp.SEA()], "learners": learners, "seeds": [2, 2]}
    )
    assert list(experiment.learners) == ["NaiveBayes()", "Persistence", *BASELINES[1:]]
    assert experiment.baselines() == ["Persistence", *BASELINES[1:]]
    assert (list(experiment.datasets), experiment.seeds) == (["sea"], [2])


def test_paths_start_at_the_experiment_file_as_windows_saves_it(tmp_path):
    (tmp_path / "rows.csv").write_text(TABLE)
    datasets = ["rows.csv", "Autocorrelated('rows.csv', 0.5)"]
    text = f"datasets = {datasets}\r\nlearners = ['NaiveBayes']\r\n"
    (tmp_path / "paper.toml").write_text(text, encoding="utf-8-sig")
    experiment = read_experiment(tmp_path / "paper.toml")
    assert experiment.title == "paper"
    assert all(str(tmp_path / "rows.csv") in source.data for source in experiment.datasets.values())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learner": []}, "Did you mean learners"),
        ({"learners": []}, "learners is missing or empty"),
        ({"learners": ["NaiveBayes", "HoefdingTree"]}, "Did you mean HoeffdingTree"),
        ({"learners": ["HoeffdingTree(grace_period=-1)"]}, "grace_period must be"),
        ({"learners": [3]}, "is text, or a table whose spec"),
        (
            {"learners": [{"name": "A", "spec": s} for s in ("NaiveBayes", "Perceptron")]},
            "called A",
        ),
        ({"datasets": ["SEA", "electricty"]}, "Did you mean electricity"),
        ({"datasets": ["absent.csv"]}, "absent.csv"),
        ({"datasets": ["-"]}, "ordinary file"),
        ({"datasets": [{"data": "weather", "target": "absent"}]}, "absent"),
        ({"datasets": [{"data": "weather", "targt": "x"}]}, "Did you mean target"),
        ({"seeds": 5}, "seeds must be a list"),
        ({"seeds": [1.5]}, "seeds must be a list"),
        ({"delays": [-1]}, "delays must be a list"),
        ({"metric": "acuracy"}, "metric must be one of"),
        ({"metrics": ["g_maen"]}, "Did you mean g_mean"),
        ({"detectors": ["NaiveBayes"]}, "not a detector"),
        ({"trials": 19}, "detectors is missing"),
        ({"tune": 100, "warm_up": 100}, "either tune or warm_up"),
        ({"tune": 100, "delays": [100]}, "more rows than the longest delay"),
        ({"ranked": ["NaiveBays"]}, "Did you mean NaiveBayes"),
        ({"ranked": "learners", "control": "NoChange"}, "not among the ranked"),
        ({"limit": 0}, "limit must be"),
        ({"sweep": {"seeds": [1, 2]}}, "put that table last"),
        ({"sweep": {"lags": 2}}, "must be a list"),
        (
            {"sweep": {"lags": [2]}, "learners": ["SWT(NaiveBayes, lags={lag})"]},
            "Did you mean lags",
        ),
        ({"seeds": range(2_000), "delays": range(2_000)}, "most allowed"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        kp.grid(VALID | changes, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_datasets_limit_beats_the_files_and_the_option_caps_both():
    experiment = VALID | {"datasets": ["SEA", {"data": "LED", "limit": 900}], "limit": 500}
    for cap, limits in [(None, [500, 900]), (700, [500, 700])]:
        sources = read_experiment(experiment, {"limit": cap}).datasets.values()
        assert [source.options.limit for source in sources] == limits


def test_unreadable_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*paper\.toml"):
        read_experiment(tmp_path / "paper.toml")
    (tmp_path / "paper.toml").write_text("seeds = [1]\ndatasets = [SEA]")
    with pytest.raises(InputError, match=r"paper\.toml is not TOML.*line 2"):
        read_experiment(tmp_path / "paper.toml")


def test_the_example_is_valid():
    experiment = read_experiment(Path(__file__).parents[3] / "examples" / "autocorrelation.toml")
    assert len(experiment.cells()) == 6 * 11 * 5
