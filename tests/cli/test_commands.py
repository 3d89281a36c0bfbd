import csv
import inspect
import io
import json
import re
from pathlib import Path

import pytest

import kappaplus as kp
from kappaplus.cli.app import COMMANDS
from kappaplus.cli.parsing import arguments_of
from kappaplus.common import notices
from kappaplus.recipes import registry

EVALUATE = ["evaluate", "electricity", "--limit", 2000, "--learner", "NaiveBayes"]


def test_json_is_one_object_in_the_order_given_and_notes_go_elsewhere(cli):
    status, out, err = cli(*EVALUATE, "--learner", "nochange", "--format", "JSON")
    data = json.loads(out)
    assert status == 0
    assert (data["format_version"], data["rows"], data["scored"]) == (1, 2000, 1999)
    assert [result["learner"] for result in data["results"]] == ["NaiveBayes()", "NoChange()"]
    assert data["results"][1]["kappa_plus"] == 0
    assert "2,000 rows" in err
    assert list(Path().iterdir()) == []


def test_every_format_gives_the_same_accuracy(cli):
    accuracy = json.loads(cli(*EVALUATE, "--format", "json").out)["results"][0]["accuracy"]
    (row,) = csv.DictReader(io.StringIO(cli(*EVALUATE, "--format", "csv").out))
    assert float(row["accuracy"]) == accuracy
    for name, gap in [("table", " +"), ("markdown", r" \| "), ("latex", " & ")]:
        out = cli(*EVALUATE, "--format", name).out
        assert re.search(rf"NaiveBayes{gap}{100 * accuracy:.2f}", out)
        assert "No-Change" in out


def test_the_audit_fits_80_columns_and_writes_its_report(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, err = cli("audit", "--limit", 3000)
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    assert "SWT(HoeffdingAdaptiveTree)" in out
    assert err.endswith(f"Wrote {Path('kappaplus-audit/report.html')}\n")
    assert "Audit of electricity" in Path("kappaplus-audit/report.html").read_text("utf-8")


@pytest.mark.parametrize(("column", "status"), [("good", 0), ("late", 1)])
def test_required_skill_sets_the_status(cli, column, status):
    cli(*EVALUATE[:-1], "NoChange", "--predictions", "p.csv")
    _, *rows = Path("p.csv").read_text().splitlines()
    lines = [f"{label},{late},{label}" for _, label, late in csv.reader(rows)]
    Path("log.csv").write_text("\n".join(["good,late,label", *lines]))
    score = ["score", "log.csv", "--prediction", column]
    assert cli(*score).status == 0
    gated = cli(*score, "--require-skill", "--out", "page")
    assert gated.status == status
    assert column in gated.out
    assert Path("page/report.html").exists()


def test_alarms_prints_the_contracts_keys(cli):
    out = cli("alarms", "electricity", "--limit", 2000, "--trials", 3, "--format", "json").out
    assert json.loads(out).keys() >= {"accuracy", "alarms", "random_accuracy", "p_value", "sweep"}


def test_grid_writes_to_its_default_folder(cli):
    Path("e.toml").write_text('datasets = ["SEA(rows=500)"]\nlearners = ["NaiveBayes"]\n')
    outcome = cli("grid", "e.toml", "--jobs", 1, "--format", "json")
    assert json.loads(outcome.out)["computed"] > 0
    assert Path("kappaplus-grid/report.html").exists()


def test_list_names_and_describes_everything(cli):
    data = json.loads(cli("list", "--format", "json").out)
    assert [entry["name"] for entry in data["learners"]] == [*registry.LEARNERS, "Retrain"]
    entries = [*data["learners"], *data["detectors"], *data["datasets"], *data["generators"]]
    assert all(entry["description"] for entry in entries)
    assert next(e for e in entries if e["name"] == "SWT")["parameters"]["lags"] == "1"
    first_words = {line.split()[0] for line in cli("list").out.splitlines() if line}
    assert first_words >= {entry["name"] for entry in entries}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_is_an_argument_of_the_function_and_is_in_the_manual(name):
    pages = (Path(__file__).parents[2] / "docs" / name for name in ("cli.md", "reference.md"))
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    arguments = inspect.signature(getattr(kp, name)).parameters
    for flag, _ in arguments_of(name, COMMANDS[name]):
        assert not flag.startswith("--") or flag in manual
        keyword = flag.removeprefix("--").replace("-", "_")
        if keyword not in ("format", "out", "require_skill"):
            assert keyword in arguments or f"{keyword}s" in arguments


def test_values_may_start_with_a_dash_and_files_may_follow_options(cli):
    for name in "ab":
        Path(f"{name}.csv").write_text("-p,label\n" + "-ve,-ve\n+ve,+ve\n-ve,-ve\n" * 20)
    options = ["--prediction", "-p", "--positive", "-ve", "--format=json"]
    printed = json.loads(cli("score", "a.csv", *options, "b.csv").out)
    assert (printed["rows"], printed["positive"]) == (120, "-ve")


def test_compiling_is_announced_once(cli, monkeypatch):
    evaluate = kp.evaluate

    def compiling(*arguments, **options):
        notices.announce_compile()
        notices.announce_compile()
        return evaluate(*arguments, **options)

    monkeypatch.setattr(kp, "evaluate", compiling)
    assert cli(*EVALUATE).err.count("Compiling") == 1


def test_a_terminal_gets_a_progress_bar_on_standard_error(cli, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    _, out, err = cli(*EVALUATE)
    assert "2,000 of 2,000" in err
    assert "\x1b" not in out
