"""A grid's learners: how a worker builds one, and how a change in a user's code is noticed."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.experiments.grid.data import find_file
from kappaplus.recipes import user_files
from kappaplus.recipes.registry import NAMES
from kappaplus.recipes.specs import with_durations_quoted

Resolver = Callable[[Any], Any]  # `as_learner` or `as_detector`


@dataclass(frozen=True)
class Entrant:
    """A learner or detector as text, which any machine with the same files can build."""

    spec: str  # with absolute paths
    identity: str  # the same with each file's fingerprint for its path

    @classmethod
    def find(cls, spec: str, folder: Path, resolve: Resolver) -> "Entrant":
        """Check that ``spec`` builds. A relative path starts at ``folder``."""
        references = user_files.references(spec)
        if not references:
            spec = repr(resolve(spec))
            return cls(spec, spec)
        spec = _renamed(spec, {given: _located(given, folder) for given in references})
        resolve(spec)
        return cls(spec, _identity(spec))

    def build(self, resolve: Resolver) -> Any:
        if _identity(self.spec) != self.identity:
            raise InputError(f"{self.spec} is not what it was when and where the grid started.")
        return resolve(self.spec)


def spec_of(given: Any, resolve: Resolver) -> str:
    """Only our own learners can be rebuilt from their names: River has an ADWIN too."""
    if isinstance(given, str):
        return given
    learner = resolve(given)
    if any(NAMES.get(type(part).__name__) is not type(part) for part in learner.walk()):
        raise InputError(
            f"A grid cannot send {learner!r} to its workers, or tell when its code changes. "
            "Define it in a file, and list it as 'file.py:name'."
        )
    return repr(learner)


def _located(reference: str, folder: Path) -> str:
    path, _, name = reference.rpartition(":")
    if not (found := find_file(path, folder)):
        raise InputError(f"Cannot open {path}: there is no such file in {folder.absolute()}.")
    return f"{found}:{name}"


def _identity(spec: str) -> str:
    by_content = {
        f"{path}:{name}": f"{user_files.code_fingerprint(path)}:{name}"
        for path, _, name in (found.rpartition(":") for found in user_files.references(spec))
    }
    return _renamed(spec, by_content) if by_content else spec


def _renamed(spec: str, references: Mapping[str, str]) -> str:
    if spec.strip() in references:
        return references[spec.strip()]
    try:
        tree = ast.parse(with_durations_quoted(user_files.quoted(spec)).strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError):
        return spec  # building it says what is wrong
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = references.get(node.value, node.value)
    return ast.unparse(tree)
