"""The kinds of file that a result is saved as, and how an earlier one of each is recognised."""

import io
import re
import zlib
from contextlib import suppress
from pathlib import Path

from kappaplus.common.files import FileKind, PathName, check_writable

# The heading of every main table has one of these.
_OUR_HEADING = re.compile(
    r"kappa_plus|κ\+|\$\\kappa\$\+|No-Change|alarms_from|Restarted by|"
    r"(?i:name\W+kind\W+description\W*$)"
)
_TABLE = re.compile(
    r"(?P<markdown>\| .* \|)\n(?:\| .* \|\n)+"
    r"|\\begin\{tabular\}\{[lr]+\}\n\\toprule\n(?P<latex>.*)\n\\midrule\n(?:.* \\\\\n)*"
    r"\\bottomrule\n\\end\{tabular\}\n"
)
_AXIS_COLOUR = (0xAA, 0xB1, 0xBC)


def _is_json(head: bytes) -> bool:
    versioned = re.match(rb'\{"format_version": \d+, "', head)
    return bool(versioned and re.search(rb'"(kappa_plus|p_value|generators)": ', head))


def _is_csv(head: bytes) -> bool:
    keys = head.partition(b"\n")[0].decode(errors="replace")
    starts = ("learner,", "dataset,", "alarms_from,", "table,name,", "name,kind,")
    return keys.startswith(starts) and bool(_OUR_HEADING.search(keys))


def _is_marked_up(head: bytes) -> bool:
    """A table of ours and nothing else: with a caption or a paragraph added, it is the user's."""
    table = _TABLE.fullmatch(head.decode(errors="replace"))
    return bool(table and _OUR_HEADING.search(table["markdown"] or table["latex"]))


def _is_figure(head: bytes) -> bool:
    """Matplotlib drew it, with axes in the colour that kappaplus gives them."""
    if b"Matplotlib" not in head:
        return False
    with suppress(OSError, zlib.error):
        if head.startswith(b"\x89PNG"):
            from PIL import Image

            colours = Image.open(io.BytesIO(head)).convert("RGB").getcolors(1 << 16) or []
            return any(colour == _AXIS_COLOUR and pixels > 200 for pixels, colour in colours)
        if head.startswith(b"%PDF"):
            page = zlib.decompressobj().decompress(head.partition(b"stream\n")[2], 1 << 24)
            return " ".join(f"{part / 255:.10g}" for part in _AXIS_COLOUR).encode() in b" ".join(
                page.split()
            )
    return f"stroke: #{bytes(_AXIS_COLOUR).hex()}".encode() in head


REPORT = FileKind("report", lambda head: b'<meta name="generator" content="kappaplus' in head[:500])
SAVED_AS = {
    ".html": REPORT,
    ".json": FileKind("result", _is_json),
    ".csv": FileKind("table of results", _is_csv),
    **dict.fromkeys([".md", ".tex"], FileKind("table of results", _is_marked_up)),
    **dict.fromkeys([".pdf", ".svg", ".png"], FileKind("figure", _is_figure)),
}


def report_path(folder: PathName) -> Path:
    """Where the page goes in ``folder``. Ask before a long run, to be refused early."""
    return check_writable(Path(folder, "report.html"), REPORT)
