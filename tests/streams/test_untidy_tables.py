"""Tables as people save them give the clean result, or a message that names the cause."""

import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from kappaplus.common.errors import InputError
from kappaplus.common.limits import MAX_CLASSES, MAX_FEATURES, MAX_NOMINAL_VALUES

BODY = "2024-01-01,1.5,red,up\n2024-01-02,-1234.25,blue,down\n2024-01-03,,red,up\n"
HEADER = "day,price,colour,label\n"
CLEAN = HEADER + BODY
SEMICOLONS = CLEAN.replace(",", ";")

VARIANTS = {
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "grouped with points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "grouped with commas": CLEAN.replace("-1234.25", '"-1,234.25"'),
    "accounting": CLEAN.replace("-1234.25", '"($1,234.25)"').replace("1.5", "150%"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", "  "),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace("red,up\n2", ' "red", "up"\n2'),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Prices\nExported, by hand\n\n" + CLEAN,
    "title over decimal commas": "Prices, by day\nRome, 2024\n\n"
    + SEMICOLONS.replace(".", ",").replace(";;", ";NA;"),
    "title as wide as the table": "Prices, Rome, 2024, draft\n\n" + CLEAN,
    "padded title": "Prices,,,\n,,,\n" + CLEAN,
    "title of three fields": "Prices,May,draft\n" + CLEAN,
    "comments": "# a, b\n" + CLEAN + "# the end\n",
    "blank rows": CLEAN.replace("\n", "\n\n  \n"),
    "rows of separators": CLEAN.replace("\n", "\n,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "pandas index": "," + HEADER + "".join(f"{i},{r}\n" for i, r in enumerate(BODY.split())),
    "R row names": HEADER + "".join(f'"{i}",{row}\n' for i, row in enumerate(BODY.split())),
    "repeated header": CLEAN.replace("down\n", "down\n" + HEADER),
    "totals": CLEAN + "Total,-1232.75,,3\n",
    "letter case": CLEAN.replace(",,red,up", ",,Red,UP "),
    "dash for missing": CLEAN.replace(",,", ",-,"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
    "infinity": CLEAN.replace(",,", ",inf,"),
    "other dates": CLEAN.replace("2024-01-0", "Jan 2024 "),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_reads_as_the_clean_file(read, save, variant):
    stream = read(save(VARIANTS[variant]))
    assert [(f.name, f.values) for f in stream.schema.features] == [
        ("price", None),
        ("colour", ["red", "blue"]),
    ]
    assert (stream.schema.target, stream.schema.classes) == ("label", ["up", "down"])
    assert_array_equal(stream.rows.x, [[1.5, 0], [-1234.25, 1], [np.nan, 0]])
    assert_array_equal(stream.rows.labels, [0, 1, 0])


@pytest.mark.parametrize(
    ("text", "rows", "target"),
    [
        (BODY, 3, "column4"),
        ("1,2,0\n3,4,1\n", 2, "column3"),
        ("a,x\nb,y\na,y\nb,x\n", 4, "column2"),
        ("Orders, as exported\n\nx;y\n" + "1,5;a\n2,5;b\n" * 2, 4, "y"),
        ("tags,y\n" + "p;q,a\nq;r,b\n" * 2, 4, "y"),
        ("0,1,2\n5,4,1\n3,4,0\n", 2, "2"),
        ("2019,2020,label\n" + "5,4,a\n3,4,b\n" * 20, 40, "label"),
        ("colour,label\nred,x\nblue,y\n", 2, "label"),
        ("label\nup\ndown\nup\n", 3, "label"),
        ("label\nvery good\nvery bad\nvery good\n", 3, "label"),
    ],
)
def test_a_header_is_told_from_data(read, save, text, rows, target):
    stream = read(save(text))
    assert (stream.length, stream.schema.target) == (rows, target)


@pytest.mark.parametrize("labels", [["0", "1"], ["yes", "no"], ["True", "False"], ["+", "-"]])
def test_labels_keep_their_spelling(read, save, labels):
    stream = read(save("x,y\n" + "".join(f"0.5,{label}\n" for label in labels * 3)))
    assert stream.schema.classes == labels


def test_letter_case_counts_in_an_alphabet(read, save):
    letters = "abcdefghijklABCDEFGHIJKL"
    stream = read(save("x,y\n" + "".join(f"0.5,{letter}\n" for letter in letters * 3)))
    assert stream.schema.classes == list(letters)


def test_what_is_no_feature_is_set_aside_and_said_to_be(read, save):
    rows = (
        f"{i + 7},{1_700_000_000 + 60 * i + i % 2},1/{i % 28 + 1}/2024 9:05 PM,u{i * 7919},"
        f"this is remark {i},{i % 3},{i % 2}\n"
        for i in range(100)
    )
    stream = read(save("n,epoch,when,uid,remark,x,y\n" + "".join(rows)))
    assert stream.notes() == [
        "data.csv: 100 rows; target y with 2 classes (0, 1); 1 numeric feature.",
        "Set aside: n (row numbers), epoch (timestamps), when (timestamps), uid (identifiers), "
        "remark (free text). To take a column as it is, name it with --keep.",
    ]


@pytest.mark.parametrize("first", [45_292.35, 20240101, 1_700_000_000_000])
def test_dates_written_as_numbers_are_set_aside(read, first):
    stream = read({"date": [first, first + 2, first + 5], "y": [0, 1, 0]})
    assert stream.notes()[1].startswith("Set aside: date (timestamps). ")


def test_quoted_line_breaks_survive_the_seams_between_chunks(read, save, short_runs):
    stream = read(save("x,note,y\n" + '1,"a,\n\nb ""c""",up\n2,5" disk,down\n' * 200))
    assert stream.schema.features[1].values == ['a,\n\nb "c"', '5" disk']
    assert_array_equal(stream.rows.labels, [0, 1] * 200)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("oops,up", "line 603, column x: 'oops' is not a number"),
        ("1.5", "line 603: 1 field where the table has 2 columns"),
        ("1,5,up", "line 603: 3 fields where the table has 2 columns"),
        ('1,"up', "line 603: a quote is opened and never closed"),
        ('1,"up\n2,"down', "line 603: a quote is opened and never closed"),
    ],
)
def test_a_late_fault_is_reported_with_its_line(read, save, pipe, short_runs, end, fault, message):
    text = ("Title\nx,y\n" + "1.5,up\n\n2.5,down\n" * 200 + f"{fault}\n3,up\n").replace("\n", end)
    for data in (save(text), pipe(text)):
        with pytest.raises(InputError, match=message):
            read(data)
    assert read(save(text), limit=400).length == 400


def test_a_late_placeholder_or_fraction_is_read(read, save, short_runs):
    stream = read(save("x,y\n" + "1,up\n2,down\n" * 200 + "-,up\n0.5,new\n"))
    assert_array_equal(stream.rows.x[-3:, 0], [2, np.nan, 0.5])
    assert stream.schema.classes == ["up", "down", "new"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        (HEADER, {}, "has no rows"),
        (CLEAN, {"target": "lable"}, "no column lable. Did you mean label"),
        (CLEAN, {"drop": ("zzz",)}, "Its columns are day, price, colour, label"),
        (CLEAN, {"target": "label", "entity": "label"}, "both the entity and the target"),
        (CLEAN, {"target": "label", "drop": ("label",)}, "cannot be dropped"),
        (CLEAN, {"target": "day"}, "holds dates"),
        (CLEAN, {"limit": 0}, "at least 1"),
        ("a,a,y\n1,2,x\n", {"target": "a"}, "2 columns named a"),
        ("y,x\nup,0.11\nup,0.52\ndown,0.33\n", {}, "target x looks continuous"),
        ("x,y,note\n1,up,\n5,down,\n", {}, "target note is empty"),
        ("1 1:0.5 2:0.3\n0 1:0.2 2:0.9\n", {}, "LIBSVM"),
        ("x,label,note\n1,up,ok\n5,down,ok\n", {}, "another column is named label"),
        ("x\ty\n1,234\tup\n950\tdown\n", {}, "line 2, column x: .* decimals or thousands"),
    ],
)
def test_refusals(read, save, text, options, message):
    with pytest.raises(InputError, match=message):
        read(save(text), **options)


def test_options_name_columns_in_any_case_and_shape_the_default_target(read, save):
    stream = read(
        save("Zip,y,Who,Note\n10,a,p,1\n20,b,q,2\n"), nominal=("zip",), entity="who", drop=("NOTE",)
    )
    assert (stream.schema.target, stream.schema.entities) == ("y", ["p", "q"])
    assert [(f.name, f.values) for f in stream.schema.features] == [("Zip", ["10", "20"])]


def test_limits(read, save):
    wide = ",".join(f"c{i}" for i in range(MAX_FEATURES + 2)) + "\n" + "1," * (MAX_FEATURES + 1)
    with pytest.raises(InputError, match="more than 20,000 features"):
        read(save(wide + "1\n"))
    many = "x,y\n" + "".join(f"1,c{i // 5}\n" for i in range(5 * MAX_CLASSES + 1))
    with pytest.raises(InputError, match=r"line 5,002, column y: .* limit of 1,000 classes"):
        read(save(many))


def test_endless_new_values_are_held_to_the_limit(read, save):
    rows = "".join(f"v{i // 3},a\n" for i in range(3 * MAX_NOMINAL_VALUES + 30))
    stream = read(save("x,y\n" + rows))
    assert len(stream.schema.features[0].values) == MAX_NOMINAL_VALUES
    assert np.isnan(stream.rows.x).sum() == 30
    assert "past the 10,000th in x" in stream.notes()[1]


ARFF = """% A comment
@RELATION 'a b'
@attribute 'the price' REAL
@attribute colour {red, 'dark blue', "it's"}
@attribute when date 'yyyy-MM-dd'
@attribute note string
@attribute class{up,down}
@data
1.5,red,2024-01-01,'a, \\'b\\'',up
{0 2, 1 'dark blue', 4 down},{0.5}
?,"it's",?,c,down % trailing
"""
JSON_LINES = '{"a": 1.5, "b": {"c": "x"}, "y": true}\n{"a": null, "b": {"c": "z"}, "y": false}\n'


@pytest.mark.parametrize("text", [ARFF, CLEAN, JSON_LINES], ids=["arff", "csv", "jsonl"])
def test_fuzzed_files_are_read_or_refused_in_one_line(read, save, text):
    rng = random.Random(0)
    pieces = [*"{}[]'\",;:%?@\\ \t\n0-.eé²", "@data\n", "@attribute ", "1e999", "9" * 30, ""]
    messages, shapes = [], []
    for _ in range(300):
        mutant = text
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(mutant))
            mutant = mutant[:at] + rng.choice(pieces) + mutant[at + rng.choice([0, 1, 1, 9]) :]
        try:
            stream = read(save(mutant))
            shapes.append(stream.rows.x.shape[1] == len(stream.schema.features))
        except InputError as error:
            messages.append(str(error))
    assert len(shapes) > 10
    assert all(shapes)
    assert len(messages) > 20
    assert [message for message in messages if "\n" in message] == []


def test_a_limit_does_not_change_what_a_column_is(read, tmp_path):
    path = tmp_path / "shops.csv"
    path.write_text("shop,y\n" + "".join(f"s{i * 7 % 400},{i % 2}\n" for i in range(4000)))
    assert [feature.name for feature in read(path, limit=500).schema.features] == ["shop"]
