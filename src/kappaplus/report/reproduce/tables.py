"""Published figures beside ours. Scores are in percent, in CSV too, as the papers have them."""

from collections.abc import Sequence
from typing import Any

from kappaplus.experiments.reproduce.published import NO_CHANGE
from kappaplus.experiments.reproduce.results import Measured, Reproduction
from kappaplus.report.table import Column, Table

_NAME = Column("name", "Algorithm")
_PUBLISHED = Column("published", "Published", "number", 1)
_OURS = Column("measured", "Ours", "number", 1)
_KAPPA_PLUS = Column("kappa_plus", "κ+", "number", 1)
_VERDICT = Column("verdict", "Verdict")
_NO_PRICE = Column("measured_without_nswprice", "No price", "number", 1)
_MEGABYTES = Column("megabytes", "MB", "number", 2, optional=True)
_BASELINES = (NO_CHANGE, "MajorityClass", "No-Change")


def table1(found: Reproduction) -> Table:
    columns = [
        *(_NAME, _PUBLISHED, _OURS, _KAPPA_PLUS, _VERDICT, _NO_PRICE),
        Column("published_time", "Paper's time", "number", 2, optional=True),
        Column("seconds", "Seconds", "number", 3, optional=True),
        Column("published_memory", "Paper's memory", "number", 2, optional=True),
        _MEGABYTES,
    ]
    records = [
        _flat(m) | {"published_time": m.row.seconds, "published_memory": m.row.megabytes}
        for m in found.table1
    ]
    caption = (
        f"Table 1 on {found.file}. Accuracy and κ+ are in percent, and the verdict is against the "
        "strongest blind baseline. “No price” is our accuracy without nswprice. The paper's "
        "time and memory are quoted, and have no units there."
    )
    return _table("table1", columns, records, caption)


def table2(found: Reproduction) -> Table:
    caption = (
        "Table 2 on the embedded Electricity data. Published figures are quoted, each under its "
        "own protocol. Ours are test-then-train on all rows, with a verdict against the strongest "
        "blind baseline; the last three columns are without nswprice. "
        "A reconstruction is our reading of a method whose paper we lacked."
    )
    return _literature("table2", found.table2, caption)


def relatives_table(found: Reproduction) -> Table:
    return _literature("relatives", found.relatives, "Close relatives that the note does not list.")


def protocols_table(found: Reproduction) -> Table:
    columns = [_NAME, Column("protocol", "Published protocol")]
    records = [_flat(m) for m in (*found.table2, *found.relatives) if m.row.protocol]
    caption = (
        "“Probably” and “perhaps” mark what we could not check in the paper. The other rows' "
        "protocols are not known."
    )
    return _table("protocols", columns, records, caption)


def sources_table(found: Reproduction) -> Table:
    columns = [_NAME, Column("source", "Source"), Column("learner", "We ran")]
    records = [*map(_flat, (*found.table2, *found.relatives))]
    return _table("sources", columns, records, "Any of these specs can be given to --learner.")


def candidates_table(found: Reproduction) -> Table:
    columns = [Column("name", "Configuration"), _OURS, _MEGABYTES]
    records = [measured.to_dict() for measured in found.aue_candidates]
    return _table("aue_candidates", columns, records, f"Each on {found.file}.")


def slides_table(found: Reproduction) -> Table:
    columns = [
        Column("dataset", "Data"),
        _NAME,
        Column("measured", "Accuracy", "number", 1),
        Column("kappa", "κ", "number", 1),
        _KAPPA_PLUS,
        Column("kappa_plus_interval", "95% interval", "number", 1, "interval"),
        _VERDICT,
    ]
    caption = "Over the whole stream, in percent. The slides print no such figures."
    records = [
        record | {"kappa_plus_interval": ""} if record["name"] in _BASELINES else record
        for record in found.to_dict()["slides"]
    ]
    return _table("slides", columns, records, caption)


def sweep_table(found: Reproduction) -> Table:
    columns = [
        Column("rho", "Alarm probability ρ", "number", 3),
        Column("accuracy", "Accuracy", "number", 1),
        Column("shuffled_accuracy", "Shuffled", "number", 1),
    ]
    return _table("sweep", columns, found.to_dict()["sweep"], "The points of Figure 2, in percent.")


def both_tables(found: Reproduction) -> Table:
    """For the formats that hold one table."""
    columns = [Column("table", "Table"), _NAME, _PUBLISHED, _OURS, _KAPPA_PLUS, _VERDICT]
    columns += [_NO_PRICE, Column("kind", "Ours is")]
    records = [_flat(measured) | {"table": "1"} for measured in found.table1]
    records += [_flat(measured) | {"table": "2"} for measured in found.table2]
    return _table("reproduce", columns, records, "Published accuracy beside ours, in percent.")


def _literature(name: str, rows: Sequence[Measured], caption: str) -> Table:
    columns = [
        *(_NAME, Column("kind", "Ours is"), _PUBLISHED, _OURS, _KAPPA_PLUS, _VERDICT),
        _NO_PRICE,
        Column("kappa_plus_without_nswprice", "κ+", "number", 1, optional=True),
        Column("verdict_without_nswprice", "Verdict", optional=True),
    ]
    return _table(name, columns, [*map(_flat, rows)], caption)


def _flat(measured: Measured) -> dict[str, Any]:
    record = measured.to_literature_dict()
    record |= {f"{key}_without_nswprice": v for key, v in record["without_nswprice"].items()}
    return record | {"kind": "reconstruction" if measured.row.reconstruction else ""}


def _table(
    name: str, columns: Sequence[Column], records: Sequence[dict[str, Any]], caption: str
) -> Table:
    blind = {i for i, record in enumerate(records) if record.get("name") in _BASELINES}
    rows = [
        [
            "baseline"
            if i in blind and column.key.startswith("verdict")
            else record.get(column.key)
            for column in columns
        ]
        for i, record in enumerate(records)
    ]
    return Table(name, columns, rows, caption, reference=blind)
