"""Prints the lowest version that pyproject.toml allows of each library, for `make test-oldest`."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = (needed for name, needed in project["optional-dependencies"].items() if name != "dev")
for requirement in [*project["dependencies"], *(one for needed in extras for one in needed)]:
    print(re.sub(r">=([\d.]+).*", r"==\1", requirement))
