import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewcurve.errors import InputError
from viewcurve.tables import reader, values, writer


def table(text, encoding="utf-8"):
    Path("t.csv").write_bytes(text.encode(encoding))
    return reader.read(Path("t.csv"), "video")


def column(cells, delimiter=","):
    return table(f"video{delimiter}x\n" + "".join(f'a{delimiter}"{cell}"\n' for cell in cells))


@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["007", "1e3", "NA", "-esJrBWj2d8", "Café 1", "a,b;c"]),
            st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
        ),
        min_size=1,
        max_size=8,
    ),
    delimiter=st.sampled_from(",;\t"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ",")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.sampled_from([("video", "views"), (" Video", "VIEWS ")]),
    titled=st.booleans(),
)
def test_a_table_reads_the_same_however_it_was_saved(
    rows, delimiter, marks, encoding, newline, header, titled
):
    text = io.StringIO()
    out = csv.writer(text, delimiter=delimiter, lineterminator=newline)
    out.writerows([["Our video report"], []] * titled + [header])
    for id, views in rows:
        out.writerows(
            [
                [id, f"{views:,.2f}".translate(str.maketrans(dict(zip(",.", marks, strict=True))))],
                ["", ""],
            ]
        )

    read = table(text.getvalue(), encoding)

    assert (
        list(zip(read.text("video"), values.numbers(read, ["views"])["views"], strict=True)) == rows
    )


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["1,234", "12"], ",", [1234, 12]),
        (["1.234", "12"], ",", [1.234, 12]),
        (["1,234", "0,5"], ";", [1.234, 0.5]),
        (["1.234", "1.234.567"], ";", [1234, 1234567]),
        (["50%", "103.5 %", "0"], ",", [0.5, 1.035, 0]),
        (["", "n/a", "0", "1E3", "\u2212\uff12"], ",", [np.nan, np.nan, 0, 1000, -2]),
    ],
)
def test_numbers_as_people_write_them(cells, delimiter, expected):
    np.testing.assert_allclose(values.numbers(column(cells, delimiter), ["x"])["x"], expected)


@pytest.mark.parametrize(
    ("cells", "delimiter", "message"),
    [
        (["12", "1.234"], ";", "line 3: x is '1.234'. That could be thousands or decimals"),
        (["0.5", "0,5"], ",", "line 3: x is '0,5'. Other rows have a decimal point"),
        (["5%", "0.5"], ",", "line 3: x is '0.5'. Other rows end in %"),
        (["1", "many"], ",", "line 3: x is 'many'. Write a number"),
        (["1", "1e999"], ",", "line 3: x is '1e999'. That is too large"),
    ],
)
def test_what_could_mean_two_things_is_refused(cells, delimiter, message):
    with pytest.raises(InputError, match=f"t.csv, {message}"):
        values.numbers(column(cells, delimiter), ["x"])


def test_times_may_be_written_as_a_clock():
    read = values.numbers(column(["7.5", "1:02", "1:00:02.25"]), [], times=["x"])

    assert read["x"].tolist() == [7.5, 62, 3602.25]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-04-03", "2024-04-25"],
        ["20240403", "25 April 2024"],
        ["03/04/2024", "25/04/2024"],
        ["4/3/2024", "4/25/2024 10:30"],
    ],
)
def test_one_clear_date_shows_the_order_of_the_rest(cells):
    days = values.dates(column([*cells, ""]), "x")

    assert days.dt.strftime("%m-%d").fillna("").tolist() == ["04-03", "04-25", ""]


@pytest.mark.parametrize(
    ("cell", "message"), [("03/04/2024", "Which is the month"), ("April 2024", "Write a date")]
)
def test_an_unclear_date_is_refused(cell, message):
    with pytest.raises(InputError, match=f"line 2: x is '{cell}'. {message}"):
        values.dates(column([cell]), "x")


def test_lines_are_counted_as_an_editor_shows_them():
    read = table('Title\n\nvideo,x,note\na,1,"two\nlines"\n\nb,oops,\n')

    with pytest.raises(InputError, match="line 7: x is 'oops'"):
        values.numbers(read, ["x"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header that we know"),
        ("video,x,X\n", "line 1: 'x' heads two columns"),
        ("video,x\na,1\na,1,5\n", "line 3: there are more cells"),
        ("video,x\na,1,234,567\n", "line 2: there are more cells"),
        ("video,x\na,1\na,1,234,567\n", "line 3"),
        ('video,x\na,"1\n', "Check its quotes"),
    ],
)
def test_a_broken_table_is_refused(text, message):
    with pytest.raises(InputError, match=f"t.csv.*{message}"):
        table(text)


def test_written_text_is_never_a_formula_and_plain_ids_stay_as_they_are():
    ids = ["=1+1", "@a", "-2+cmd|' /C calc'!A0", "-esJrBWj2d8", "007"]

    writer.write(Path("t.csv"), pd.DataFrame({"video": ids, "score": -1.5}))

    rows = list(csv.reader(Path("t.csv").read_text().splitlines()))[1:]
    assert rows == [[f"'{id}" if n < 3 else id, "-1.5"] for n, id in enumerate(ids)]
