"""Every example in the manual runs: `python` blocks, and `$ kappaplus` lines in `console` blocks.

A page's examples run in order in one empty folder, and its Python blocks share a namespace. The
lines shown under a command, or in an `output` block, must be in what was really printed; `...`
stands for any text. A comment `# exits with 1` gives a command's status.
"""

import re
import shlex
import sys
import types
from collections.abc import Iterator
from pathlib import Path

import pytest

from kappaplus.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^```(\w*)[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(text: str) -> Iterator[tuple[str, str]]:
    for block in FENCE.finditer(text):
        language, body = block.groups()
        if language == "python":
            # Padded, so that a traceback gives the line in the page.
            yield "python", "\n" * text.count("\n", 0, block.start(2)) + body
        elif language == "output":
            yield "shown", body
        elif language == "console":
            for example in re.split(r"(?m)^\$ ", body.replace("\\\n", " "))[1:]:
                line, _, shown = example.partition("\n")
                if line.startswith("kappaplus "):
                    yield from (("command", line.removeprefix("kappaplus ")), ("shown", shown))


def run_command(line: str, capsys) -> str:
    arguments, redirected = shlex.split(line, comments=True), None
    if arguments[-2:-1] == [">"]:
        *arguments, _, redirected = arguments
    status = main(arguments)
    output, errors = capsys.readouterr()
    expected = re.search(r"#.*exits with (\d+)", line)
    assert status == (int(expected[1]) if expected else 0), f"kappaplus {line}\n{errors}"
    if redirected:
        Path(redirected).write_text(output, encoding="utf-8")
    return output + errors


def run_page(page: Path, capsys, monkeypatch) -> None:
    module = types.ModuleType("example")  # a real module, for classes that examples define
    monkeypatch.setitem(sys.modules, "example", module)
    printed = ""
    for kind, source in examples(page.read_text(encoding="utf-8")):
        if kind == "python":
            exec(compile(source, str(page), "exec"), vars(module))
            printed = capsys.readouterr().out
        elif kind == "command":
            printed = run_command(source, capsys)
        else:
            for line in source.splitlines():
                pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
                whole = rf"(?<![\d.]){pattern}(?!\d)"  # so that 5.3 is not found in 85.31
                assert re.search(whole, " ".join(printed.split())), f"{line}\nis not in\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page, capsys, monkeypatch)


@pytest.mark.parametrize(
    "example",
    [
        "```python\nassert 1 == 2\n```",
        "```console\n$ kappaplus nonsense\n```",
        "```console\n$ kappaplus --version  # exits with 1\n```",
        "```console\n$ kappaplus --version\nkappaplus 0.0\n```",
        "```python\nprint(85.31)\n```\n\n```output\n85.3\n```",
    ],
)
def test_a_broken_example_is_noticed(example, tmp_path, capsys, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text(f"```text\nnot run\n```\n\n{example}\n")
    with pytest.raises(AssertionError):
        run_page(page, capsys, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
