"""Reads a spec such as ``SWT(LeveragingBag(n_models=10), lags=2)``. Nothing in it is evaluated."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.common.limits import MAX_SPEC_DEPTH

MAX_SPEC_LENGTH = 2_000
_CONSTANTS = {"true": True, "false": False, "none": None}
_BARE_DURATION = re.compile(r"""('[^']*'|"[^"]*")|(?<==)\s*(\d[\d.]*[a-z]+)(?=\s*[,)])""")

Names = Mapping[str, Callable[..., Any]]
Finder = Callable[[str], Callable[..., Any]]


def parse(text: str, names: Names, kind: str = "learner", quoted: Finder | None = None) -> Any:
    """Build what ``text`` describes from ``names``, which match in any letter case. ``quoted``
    finds what is called by a name in quotes."""
    if len(text) > MAX_SPEC_LENGTH:
        raise InputError(f"A spec may have at most {MAX_SPEC_LENGTH:,} characters.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(with_durations_quoted(text).strip(), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else "it is not Python syntax"
        raise InputError(f"Cannot read the {kind} {text!r}: {reason}.") from None
    if not isinstance(tree, ast.Call | ast.Name | ast.Attribute):
        raise InputError(f"Cannot read the {kind} {text!r}: write Name or Name(option=value).")
    return _Builder(names, kind, quoted).build(tree, depth=1)


def plain_name(spec: str) -> str:
    """A spec without its empty brackets: ``SWT(KNN())`` is ``SWT(KNN)``, which means the same."""
    return re.sub(r"(?<=\w)\(\)", "", spec)


def with_durations_quoted(spec: str) -> str:
    """On a command line people write ``every=7d``, which is not Python."""
    return _BARE_DURATION.sub(lambda found: found[1] or repr(found[2]), spec)


class _Builder:
    def __init__(self, names: Names, kind: str, quoted: Finder | None) -> None:
        self.names, self.kind, self.quoted = names, kind, quoted

    def build(self, node: ast.expr, depth: int) -> Any:
        if depth > MAX_SPEC_DEPTH + 1:
            raise InputError(f"A spec may nest at most {MAX_SPEC_DEPTH} deep.")
        match node:
            case ast.Name(word) if depth > 1 and word.casefold() in _CONSTANTS:
                return _CONSTANTS[word.casefold()]
            case ast.Name() | ast.Attribute():
                return self.lookup(node)()
            case ast.Call(function, positional, named):
                words = [keyword.arg or "**" for keyword in named]
                if len(set(words)) < len(words):
                    raise InputError(f"{ast.unparse(function)} was given a parameter twice.")
                factory = self.lookup(function)
                values = [self.build(keyword.value, depth + 1) for keyword in named]
                arguments = [self.build(argument, depth + 1) for argument in positional]
                return factory(*arguments, **dict(zip(words, values, strict=True)))
            case ast.List(items) | ast.Tuple(items):
                return [self.build(item, depth + 1) for item in items]
            case ast.Constant(int() | float() | str() | None as value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
        raise InputError(
            f"A spec holds only names, numbers, text and lists (column {node.col_offset + 1})."
        )

    def lookup(self, node: ast.expr) -> Callable[..., Any]:
        match node:
            case ast.Name(word) | ast.Attribute(ast.Name("kp" | "kappaplus"), word):
                for name in self.names:
                    if name.casefold() == word.casefold():
                        return self.names[name]
                advice = did_you_mean(word, self.names) or " `kappaplus list` shows them all."
                raise InputError(f"Unknown {self.kind} {word!r}.{advice}")
            case ast.Constant(str() as text) if self.quoted:
                return self.quoted(text)
        raise InputError(
            f"A spec names a {self.kind} without its module, as `kappaplus list` does, or as "
            "path/to/file.py:name."
        )
