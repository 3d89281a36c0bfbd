"""Options that state what the readers would otherwise infer. Nothing heavy is imported here."""

from dataclasses import dataclass
from typing import Literal

from kappaplus.common.errors import InputError
from kappaplus.recipes.options import STREAM_COMMANDS, Options, option

_COMMANDS = (*STREAM_COMMANDS, "grid")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class FormatOptions(Options):
    """How a file is written. By default, each is inferred from its first rows."""

    separator: str | None = option(
        None, "CHAR", "The character between the fields of a CSV file, or tab or space.", _COMMANDS
    )
    header: int | None = option(
        None, "LINE", "The line that names the columns, or 0 if none does.", _COMMANDS, at_least=0
    )
    decimal: Literal[".", ","] | None = option(
        None, "MARK", "The decimal mark of numbers written as text.", _COMMANDS
    )
    date_format: str | None = option(
        None, "FORMAT", "How times are written, as for strptime: '%d/%m/%y %H:%M'.", _COMMANDS
    )
    tidy_labels: bool = option(
        False, "", "Merge labels such as Co and CO, and read NA as missing, however common.",
        _COMMANDS,
    )  # fmt: skip

    @property
    def separator_character(self) -> str | None:
        character = _SEPARATOR_NAMES.get(self.separator or "", self.separator)
        if character is not None and not (
            len(character) == 1 and character.isascii() and character not in '"\r\n'
        ):
            raise InputError(f"The separator must be one character, tab or space: {character!r}.")
        return character
