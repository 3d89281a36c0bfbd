"""Spreadsheets: the sheet with the most rows, read as the CSV that it would be saved as."""

from collections.abc import Collection, Iterator
from pathlib import Path

from kappaplus.common.errors import InputError
from kappaplus.streams.formats.bounds import Record, TableBounds
from kappaplus.streams.formats.text import gather_rows
from kappaplus.streams.table import RawTable, Rows, run_size


class WorkbookTable(RawTable):
    def __init__(self, path: Path, header: int | None = None) -> None:
        try:
            import python_calamine as calamine
        except ImportError:
            raise InputError(
                "Reading workbooks needs an extra: pip install python-calamine."
            ) from None
        self.name = path.name
        try:
            with calamine.CalamineWorkbook.from_path(path) as book:
                sheets = [
                    book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    for sheet in book.sheets_metadata
                    if sheet.visible == calamine.SheetVisibleEnum.Visible
                ]
        except (calamine.CalamineError, OSError) as error:
            raise InputError(f"Cannot read {self.name} as a workbook: {error}.") from None
        sheets = [sheet for sheet in sheets if sheet.height]
        if not sheets:
            raise InputError(f"{self.name} is empty.")
        self._sheet = max(sheets, key=lambda sheet: sheet.height)
        self._bounds = TableBounds(self.name, self._records(), header, "row")
        self.columns = self._bounds.columns
        self.notes = self._bounds.notes
        if len(sheets) > 1:
            self._bounds.notes.append(f"Read the longest sheet, {self._sheet.name}.")

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        records = (record for record in self._records() if record[0] >= self._bounds.start)
        return gather_rows(self._bounds.data(records), run_size(len(self.columns)), "row")

    def _records(self) -> Iterator[Record]:
        for number, cells in enumerate(self._sheet.iter_rows(), 1):
            yield number, [_as_shown(cell) for cell in cells]


def _as_shown(cell: object) -> str:
    text = str(cell)
    return text.removesuffix(".0") if isinstance(cell, float) else text
