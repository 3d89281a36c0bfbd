"""Writes the editor stub and the reference page from the public names' signatures and docstrings.

Run `make api` after changing either. A test fails while the two files are out of date.
"""

import inspect
import re
import textwrap
import types
import typing
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import kappaplus as kp
from kappaplus.commands.options import GROUPS, options_of
from kappaplus.detectors.catalog import DETECTOR_MODULES
from kappaplus.learners.catalog import BATCH_WRAPPERS, LEARNER_KINDS
from kappaplus.recipes.options import Names, declared_options
from kappaplus.recipes.parameters import Recipe, declared_parameters
from kappaplus.streams.generators.catalog import GENERATORS

ROOT = Path(__file__).parents[1]
PUBLIC = sorted(dir(kp))
BASES = "Learner", "Detector"
_NOTICE = "Written by scripts/describe_api.py: edit the docstrings, and run `make api`."


def sections(docstring: str) -> dict[str, str]:
    """The text under each heading such as ``Args:``, and the rest under ""."""
    found, heading = {"": ""}, ""
    for line in docstring.splitlines():
        if re.fullmatch(r"[A-Z]\w+:", line):
            heading = line[:-1]
            continue
        heading = "" if line and not line.startswith(" ") else heading
        found[heading] = found.get(heading, "") + line.removeprefix(" " * 4 * bool(heading)) + "\n"
    return {heading: text.strip("\n") for heading, text in found.items()}


def described(entries: str) -> dict[str, str]:
    """The text for each name in a section such as ``Args:``."""
    pairs = (entry.partition(": ") for entry in re.split(r"\n(?=\S)", entries) if entry)
    return {name.lstrip("*"): " ".join(text.split()) for name, _, text in pairs}


def signature(public: Any) -> inspect.Signature:
    """With each parameter's type as a caller may give it, before it is converted."""
    found = inspect.signature(public)
    if isinstance(public, type) and issubclass(public, Recipe):
        types_ = {name: kind for name, (kind, _) in declared_parameters(public).items()}
    else:
        types_ = typing.get_type_hints(public, localns={base: getattr(kp, base) for base in BASES})
    parameters = [
        one.replace(annotation=_accepted(types_.get(name, one.annotation)))
        for name, one in found.parameters.items()
    ]
    return found.replace(parameters=parameters, return_annotation=types_.get("return"))


def _accepted(annotation: Any) -> Any:
    options = typing.get_args(annotation)
    if isinstance(annotation, types.UnionType) and options[1:] == (type(None),):
        return _accepted(options[0]) | None
    if hasattr(annotation, "coerce"):
        return typing.get_type_hints(annotation.coerce)["value"]
    return str | Sequence[str] if annotation == Names else annotation


# The stub


def stub() -> str:
    body = "\n".join(map(_declaration, PUBLIC))
    code = re.sub(r'(?s)""".*?"""', "", body)
    modules = sorted({*re.findall(r"\b((?:[a-z_]+\.)+)\w+", code)})
    imports = "".join(f"import {module[:-1]}\n" for module in modules)
    return f"# {_NOTICE}\n\n{imports}\n__version__: str\n\n{body}"


def _declaration(name: str) -> str:
    public = getattr(kp, name)
    path = f"{public.__module__}.{public.__qualname__}"
    if isinstance(public, type) and (name in BASES or not issubclass(public, Recipe)):
        return f"from {public.__module__} import {name} as {name}\n"
    docstring = re.sub(
        r"\n*^Example:\n(( .*)?\n?)*", "\n\n", inspect.getdoc(public) or "", flags=re.M
    )
    docstring = textwrap.indent(f'"""{docstring.strip()}"""', " " * 4)
    found = signature(public)
    if isinstance(public, type):
        arguments = ", ".join(["self", *_arguments(found)])
        return f"class {name}({path}):\n{docstring}\n    def __init__({arguments}) -> None: ...\n"
    arguments = ", ".join(_arguments(found))
    return f"def {name}({arguments}) -> {_type(found.return_annotation)}:\n{docstring}\n"


def _arguments(found: inspect.Signature) -> Iterator[str]:
    starred = False
    for one in found.parameters.values():
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind, "")
        if one.kind is one.KEYWORD_ONLY and not starred:
            yield "*"
        starred |= one.kind in (one.KEYWORD_ONLY, one.VAR_POSITIONAL)
        plain = type(one.default) in (bool, int, float, str, type(None))
        default = "" if one.default is one.empty else f" = {one.default!r}" if plain else " = ..."
        yield f"{stars}{one.name}: {_type(one.annotation)}{default}"


def _type(annotation: Any) -> str:
    is_class = isinstance(annotation, type) and annotation is not Any
    text = inspect.formatannotation(annotation) if is_class else repr(annotation)
    text = re.sub(r"\bNoneType\b", "None", text)
    return re.sub(r"(?<![\w.])list\b", "builtins.list", text)  # kp.list hides it


# The page


def reference() -> str:
    grouped = {
        **LEARNER_KINDS,
        "Batch models": BATCH_WRAPPERS,
        "Detectors": DETECTOR_MODULES,
        "Generators": GENERATORS,
    }
    rest = [name for name in PUBLIC if not any(name in names for names in grouped.values())]
    functions = [name for name in rest if name.islower()]
    grouped = {"Functions": functions, **grouped, "Base classes and errors": {*rest} - {*functions}}
    lines = ["# Reference", f"<!-- {_NOTICE} -->", "## Shared options", *_shared_options()]
    for heading, names in grouped.items():
        lines.append(f"## {heading}")
        for name in sorted(names) if isinstance(names, set) else names:
            lines += _entry(f"### {name}", getattr(kp, name))
            for method in public_methods(name):
                lines += _entry(f"#### {name}.{method.__name__}", method)
    return "\n\n".join(lines) + "\n"


def public_methods(name: str) -> list[Any]:
    """Those of a base class that users call, which are the ones with an example."""
    ancestors = getattr(kp, name).__mro__ if name in BASES else ()
    members = [member for ancestor in ancestors for member in vars(ancestor).values()]
    return [one for one in members if inspect.isfunction(one) and ">>>" in (one.__doc__ or "")]


def _shared_options() -> list[str]:
    options = [item for group in GROUPS for item in declared_options(group).items()]
    rows = [
        [
            f"`{' '.join(['--' + name.replace('_', '-'), one.metavar]).strip()}`",
            one.help,
            ", ".join(one.commands),
        ]
        for name, (_, one) in options
    ]
    lead = 'Each is also a keyword of the Python function: `--label-time T` is `label_time="T"`.'
    return [lead, _table(["Option", "Meaning", "Commands"], rows)]


def _entry(heading: str, public: Any) -> Iterator[str]:
    parts = sections(inspect.getdoc(public) or "")
    yield from (heading, _markdown(parts.pop("")))
    if arguments := described(parts.pop("Args", "")):
        shared = options_of(public.__name__)
        defaults = {one.name: one.default for one in inspect.signature(public).parameters.values()}
        rows = [
            [
                f"`{name}`",
                "" if (default := defaults[name]) is inspect.Parameter.empty else f"`{default!r}`",
                text,
            ]
            for name, text in arguments.items()
            if name not in shared
        ]
        yield _table(["Parameter", "Default", "Meaning"], rows)
        if shared:
            yield f"[Shared options](#shared-options): {', '.join(f'`{name}`' for name in shared)}."
    example = parts.pop("Example", "")
    yield from (f"{title}: {_markdown(' '.join(text.split()))}" for title, text in parts.items())
    if example:
        yield f"```pycon\n{example}\n```"


def _table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([_markdown(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _markdown(text: str) -> str:
    return text.replace("``", "`")


FILES = {ROOT / "src/kappaplus/__init__.pyi": stub, ROOT / "docs/reference.md": reference}

if __name__ == "__main__":
    for path, content in FILES.items():
        path.write_text(content(), encoding="utf-8")
