import csv
import gzip
import io
import json

import duckdb
import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shatterproof.errors import InputError
from shatterproof.io.table_formats.store import Store
from shatterproof.io.tables import read_table


def read(text, **options):
    return read_table("t.csv", contents=text if isinstance(text, bytes) else text.encode(), **options)


def cells(table):
    return {column: table.texts(column) for column in table.columns}


CLEAN = {"bits": ["0011", "1100"], "size": ["1.50", None], "label": ["a", "b"]}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("bits,size,label\n0011,1.50,a\n1100,,b\n", [2, 3]),
        ("\ufeffbits;size;label\r\n0011;1.50;a\n1100;;b", [2, 3]),
        ("bits\tsize\tlabel\n\n0011\t1.50\ta\n\t\t\n  \n1100\t\tb\n\n", [3, 6]),
        ("Report, 2020\n\n bits | size |label\n0011|1.50|a\n1100||b\n", [4, 5]),
        ('"A title",,\n,,\nbits,size,label\n0011,1.50,a\n"","",""\n1100,,b\n', [4, 6]),
        ("sep=;\nbits;size;label;\n0011;1.50;a;\n1100;;b;\n", [3, 4]),
        ("bits,size,label\n0011,1.50,a\n1100,,b\n".encode("utf-16"), [2, 3]),
        ('{"bits":"0011","size":"1.50","label":"a"}\n\n{"label":"b","bits":"1100"}', [1, 3]),
        ('[\n{"bits":"0011",\n"size":"1.50","label":"a"},\n{"label":"b","size":null,"bits":"1100"}]', [1, 2]),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text, lines):
    table = read(text)
    assert cells(table) == CLEAN
    assert table.lines.tolist() == lines


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.text("ab ,;\"'\n#\\é", max_size=4), min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_cells_and_lines_survive_a_round_trip(rows, separator):
    rows = [["k" + row[0], *row[1:]] for row in rows]
    page, lines = io.StringIO(), []
    writer = csv.writer(page, delimiter=separator, lineterminator="\n")
    writer.writerow("xyz")
    for row in rows:
        lines.append(page.getvalue().count("\n") + 1)
        writer.writerow(row)
    table = read(page.getvalue())
    assert [[cell or "" for cell in row] for row in zip(*cells(table).values(), strict=True)] == rows
    assert table.lines.tolist() == lines


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n" + "1,2,3\n" * 15 + "1,2,3,4\n", "line 17: this row has 4 cells"),
        ("a,b,c\n1,2,3\n1,2\n1,2,3\n", "line 3: this row has 2 cells"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3: .* quotation mark"),
        ("a,b\n", "no rows"),
        (",,\n,,\n", "no rows"),
        ("", "empty"),
        ('{"a":1}\n\n{"a":\n', "line 3: this is not JSON"),
        ('{"a":1}\n{}\n{"a":"\\ud800"}\n', "line 3: .* surrogate"),
        ('// exported\n{"a":1}\n', "line 1: this is not JSON"),
        ('{"a":1}\n[2]\n', "line 2: this record is not a JSON object"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        (b"a,b\n\xe9,1\n", "line 2: .*--encoding"),
        (b"PAR1\0\0 cut short", "Parquet"),
        (b"PK\x03\x04 cut short", "workbook"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_single_column_keeps_its_quoted_missing_cells():
    table = read('correct\n1\n""\n\n0\n')
    assert (table.texts("correct"), table.lines.tolist()) == (["1", "", "0"], [2, 3, 5])


def test_columns_are_found_by_case_path_and_position():
    table = read(json.dumps({"Doc": {"it's": 1, "a/b": True}, "resps": [["x", {"y": 2}]]}))
    assert table.columns == ["Doc.it's", "Doc.a/b", "resps"]
    found = [table.texts(name) for name in ("doc.IT'S", "Doc.a/b", "resps.0.0", "RESPS[0][1].y", "resps.5")]
    assert found == [["1"], ["true"], ["x"], ["2"], [None]]
    assert cells(read("p,x\ne,y\n", header=False)) == {"1": ["p", "e"], "2": ["x", "y"]}
    with pytest.raises(InputError, match="Did you mean 'resps'"):
        table.find("reps")
    with pytest.raises(InputError, match="--no-header"):
        read("p,x\ne,y\n").find("1")
    with pytest.raises(InputError, match=r"y \(column 1\)"):
        read("y,y\n1,2\n").find("y")


def test_a_name_is_never_a_pattern(tmp_path):
    (tmp_path / "a1.csv.gz").write_bytes(gzip.compress(b"x,y\nwrong,file\n"))
    (tmp_path / "a[1].csv.gz").write_bytes(gzip.compress(b"x,y\nright,file\n"))
    assert read_table(tmp_path / "a[1].csv.gz").texts("x") == ["right"]


def test_parquet_and_workbooks(tmp_path):
    rows = "('0011', 1.5::DOUBLE, {'ok': true}, ['u']), ('1100', NULL, {'ok': false}, [])"
    duckdb.sql(f"FROM (VALUES {rows}) AS t(bits, size, score, resps)").to_parquet(str(tmp_path / "t"))
    table = read_table(tmp_path / "t")
    assert table.columns == ["bits", "size", "score.ok", "resps"]
    assert [table.texts(name) for name in ("size", "resps.0")] == [["1.5", None], ["u", None]]

    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("data")
    for row in (["A title"], [], list(CLEAN), ["0011", "1.50", "a"], [], [1100, None, "b"]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert (cells(table), table.lines.tolist()) == (CLEAN, [4, 6])
    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        read_table(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx", sheet="data")) == CLEAN


def test_a_row_of_spreadsheet_errors_is_a_row(tmp_path):
    book = openpyxl.Workbook()
    for row in (["label", "guess"], ["a", "a"], ["#N/A", "#DIV/0!"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx")) == {"label": ["a", "#N/A"], "guess": ["a", "#DIV/0!"]}


def test_no_field_or_type_comes_from_a_sample():
    table = read('{"a":1}\n' * 30_000 + f'{{"a":"x","b":{{"c":{10**30 + 1}}}}}')
    assert (table.cell("a", 30_000), table.cell("b.c", 30_000)) == ("x", str(10**30 + 1))


def test_duckdb_loads_no_extension_and_reads_no_other_file(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "other.csv").write_text("a\n1\n")
    database = Store(str(tmp_path / "own"), "t").database
    for setting in "autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access":
        assert database.execute("SELECT current_setting(?)", [setting]).fetchall() == [(False,)]
    with pytest.raises(duckdb.PermissionException):
        database.execute("FROM read_csv(?)", [str(tmp_path / "other.csv")])


def test_codes_numbers_and_keys_follow_a_selection():
    table = read("x;y\n1.5;a\n1.234,5;b\n;c\n1_0; b\n").select(np.array([False, True, True, True]))
    coded = table.coded("x")
    assert [coded.values[code] for code in coded.codes] == ["1.234,5", None, "1_0"]
    assert (len(coded.values), table.cell("y", 1), table.lines.tolist()) == (3, "c", [3, 4, 5])
    numbers, rest = table.numbers("x", decimal=",")
    np.testing.assert_array_equal(numbers, [1234.5, np.nan, np.nan])
    assert [rest.values[code] for code in rest.codes] == [None, None, "1_0"]
    keys = table.keys("y")
    assert keys[0] == keys[2] != keys[1]
    assert table.keys("x")[1] == 0
