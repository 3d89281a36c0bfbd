"""Users' text stays text: one function for each place that would read it as something else."""

import re

from kappaplus.common.csv_text import escaped
from kappaplus.common.csv_text import printable as printable

_MARKDOWN = re.compile(r"[\\`*\[\]<>|$~&]|(?<![^\W_])_|_(?![^\W_])")
_GREEK_NAMES = (  # those that LaTeX has a command for
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # Braced, since either would be read as an argument of the \\ that ends the row above.
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
    "≈": r"$\approx$",
    "≠": r"$\neq$",
    "√": r"$\surd$",
    "−": "$-$",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "∞": r"$\infty$",
    "★": r"$\star$",
}


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in printable(text))
    return re.sub("-(?=-)", "-{}", escaped)


def spreadsheet(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula, nor a terminal obey."""
    return escaped(text)
