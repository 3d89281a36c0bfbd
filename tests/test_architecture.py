import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import kappaplus

ROOT = Path(kappaplus.__file__).parent
LAYERS = [
    "version", "common", "storage", "compiled", "recipes", "prototypes", "streams", "detectors",
    "learners", "evaluation", "contract", "analysis", "experiments", "report", "commands",
    "extending", "", "cli", "__main__",
]  # fmt: skip
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def named(node):
    """The modules of ours that a node imports, or names in a string for `import_module`."""
    match node:
        case ast.ImportFrom(module, names):
            found = [f"{module}.{alias.name}" for alias in names]
            return [name if name in MODULES else module for name in found]
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.Constant(str() as text) if "." in text:
            return [text, f"kappaplus.{text}"]
    return []


def running(node):
    """The node and all within it, in functions too, but for what only type checkers read."""
    if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from running(child)


def imports(walk):
    trees = {name: ast.parse(path.read_text(encoding="utf-8")) for name, path in MODULES.items()}
    graph = {module: set() for module in trees}
    for module, tree in trees.items():
        for node in walk(tree):
            # The cache names the modules whose edits it ignores, and imports none of them.
            if not (isinstance(node, ast.Constant) and module == "kappaplus.compiled.cache"):
                graph[module] |= (MODULES.keys() & named(node)) - {module}
    return graph


def layer(module):
    return LAYERS.index([*module.split("."), ""][1])


def test_every_import_points_down_the_layers():
    upward = [
        (module, imported)
        for module, found in imports(ast.walk).items()
        for imported in found
        if layer(imported) > layer(module)
    ]
    assert upward == []


def test_there_is_no_cycle_even_through_functions_or_names():
    graph = imports(running)
    assert "kappaplus.learners.swt" in graph["kappaplus.learners.catalog"]
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)


def test_importing_the_package_loads_no_library():
    script = "import sys, kappaplus.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "kappaplus" in loaded
    assert not {"numpy", "numba", "pyarrow", "duckdb", "matplotlib"} & set(loaded)
