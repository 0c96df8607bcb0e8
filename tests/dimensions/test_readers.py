import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array

from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions.vc import vc_dimension
from shatterproof.errors import InputError
from shatterproof.io.graphs import read_graph
from shatterproof.io.matrices import read_matrix

MATRIX = [[0, 0, 1, 1], [0, 1, 1, 0], [1, 0, 1, 1], [1, 1, 1, 0]]
MARKET = "%%MatrixMarket matrix coordinate "


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "class").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "class"

    return write


def rows(separator=",", labels=("0", "1"), start="", end="\n"):
    return "".join(
        start.format(i) + separator.join(labels[cell] for cell in row) + end for i, row in enumerate(MATRIX)
    )


@pytest.mark.parametrize(
    ("text", "points"),
    [
        (rows(), range(4)),
        ("\ufeff" + rows(";", end="\r\n\r\n"), range(4)),
        ("# a, b\n" + rows("  ", ("-1", "+1"), start=" ") + "% end", range(4)),
        (rows(" ", ("0.000e+00", "1.000e+00")), range(4)),
        (rows(", ", ("False", "TRUE")), range(4)),
        (rows("\t", ("no", "yes")), range(4)),
        (rows(""), range(4)),
        ("\ufeffsep=;\r\nw;x;y;z\r\n" + rows(";", end="\r\n"), "wxyz"),
        (rows(end=",\n").encode("utf-16"), range(4)),
        (rows(start="h{},"), range(4)),
        (str(MATRIX), range(4)),
        (gzip.compress(rows().encode(), mtime=0), range(4)),
        ("My class,,,\n\nw,x,y,z\n" + rows(), "wxyz"),
        ("w x y z\n" + rows(" ", ("no", "yes")), "wxyz"),
        (",w,x,y,z\n" + rows(start="{},"), "wxyz"),
        ("name,w,x,y,z\n" + rows(start="h{},"), "wxyz"),
        (",0,1,2,3\n" + rows(start="{},"), range(4)),
        ("1,2,3,4\n" + rows(), [1, 2, 3, 4]),
        ("10,20,35,40\n" + rows(), [10, 20, 35, 40]),
        ("w,w,y,z\n" + rows(), ["w (column 1)", "w (column 2)", "y", "z"]),
        (pd.DataFrame(MATRIX, columns=list("wxyz")).to_json(orient="records", lines=True), "wxyz"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_matrix_as_people_save_it(file, text, points):
    H = read_matrix(file(text))
    assert (H.matrix.tolist(), list(H.points)) == (MATRIX, list(points))


def test_arrays_and_workbooks(tmp_path):
    np.save(tmp_path / "m.npy", 2.0 * np.array(MATRIX) - 1)
    pd.DataFrame(MATRIX, columns=list("wxyz")).to_excel(tmp_path / "m.xlsx")
    assert read_matrix(tmp_path / "m.npy").matrix.tolist() == MATRIX
    assert vc_dimension(read_matrix(tmp_path / "m.xlsx")).witness == ("w", "x")
    np.save(tmp_path / "objects.npy", np.array([[print]]))
    with pytest.raises(InputError, match="cannot be read as a matrix"):
        read_matrix(tmp_path / "objects.npy")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,1\n1,0\n1,1,1\n", "line 2: this row has 2 cells"),
        ("# c\n0 1\n1 0 1\n", "line 3: this row has 3 cells"),
        ("011\n10\n", "line 2: this row has 2 bits"),
        ("0,1,1\n1,,0\n", "line 2: cell 2 is missing"),
        (",1,0\n1,0,0\n0,1,1\n", "line 1: cell 1 is missing"),
        ("a,b\n0,1\nNaN,0\n", "line 3: cell 1 is missing"),
        ("0,1\n1,0\n\n1,2\n", "line 4: the VC dimension needs two labels"),
        ("0,x,1\n1,0,1\n0,0,1\n", "line 1: the VC dimension needs two labels"),
        ("0,1,2\n1,0,1\n0,0,1\n", "line 1: .* --header or --no-header"),
        ("0,1\n#DIV/0!,1\n", "line 2: cell 1 is missing"),
        ("a,b\n", "the class is empty"),
        ("# nothing\n", "empty"),
        ("[[0, 1], [1]]", "ragged"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        ("%%MatrixMarket matrix array real general\n0 2\n", "only Matrix Market's 'matrix coordinate'"),
        (MARKET + "integer general\n2 2 1\n1 2 7\n", "zeros and ones, not 7"),
        (MARKET + "pattern general\n2 2 2\n1 2\x002 1\n", "line 3: a NUL byte"),
        (MARKET + "pattern general\n2 2 2\n1 2 ", "cannot be read as a matrix"),
        (MARKET + "pattern general\n2 2 2\n1 2\n", "cannot be read as a matrix"),
        (MARKET + "pattern general\n2 2 1\n1 3\n", "cannot be read as a matrix"),
        (MARKET + "pattern general\n2 99999999999 1\n1 2\n", "the limit for a sparse class"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_cause(file, text, message):
    with pytest.raises(InputError, match=message):
        vc_dimension(read_matrix(file(text)))


def test_matrix_market_as_a_class_and_as_a_graph(tmp_path):
    mmwrite(tmp_path / "m.mtx", coo_array(MATRIX))
    assert read_matrix(tmp_path / "m.mtx").matrix.tolist() == MATRIX
    mmwrite(tmp_path / "g.mtx", coo_array([[0, 0, 2.5], [0, 0, 0], [2.5, 0, 0]]))
    H = read_graph(tmp_path / "g.mtx")
    assert (H.matrix.tolist(), list(H.points)) == ([[1, 0, 1], [0, 1, 0], [1, 0, 1]], [1, 2, 3])


def test_the_header_can_be_stated(file):
    assert read_matrix(file("0,1,2\n1,0,1\n"), header=True).shape == (1, 3)
    assert read_matrix(file("0,1,2\n1,0,1\n"), header=False).labels == (0, 1, 2)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("5 10\n10 200\n", [5, 10, 200]),
        ("# From\tTo\n5\t10\r\n10  5\n5 5\n\n10 200\n10 200", [5, 10, 200]),
        ("u,v\n5,10\n10,200\n", [5, 10, 200]),
        ("5 10 {}\n10 200 {}\n", [5, 10, 200]),
        (",0,1\n0,5,10\n1,10,200\n", [5, 10, 200]),
        ("weight;Source;Target\n2;a b;c\n1;c;d\n", ["a b", "c", "d"]),
        ("sep=,\n5.0,1e+01\n10,200\n", [5, 10, 200]),
        ("NA x\nx y\n", ["NA", "x", "y"]),
        ("a b\nb c\n", ["a", "b", "c"]),
        ("a b 1\nc b 2\n", ["a", "b", "c"]),
        ("source kind target\na -> b\nb -> c\n", ["a", "b", "c"]),
        ("%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", [1, 2, 3]),
        ("007,7\n7,8\n", ["007", "7", "8"]),
    ],
)
def test_an_edge_list_as_people_save_it(file, text, points):
    H = read_graph(file(text))
    assert (H.matrix.tolist(), list(H.points)) == ([[1, 1, 0], [1, 1, 1], [0, 1, 1]], points)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n3\n4 5\n", "line 2: this row has 1 cell"),
        ("1,2\n3,\n", "line 2: a vertex is missing"),
        ("1,2\n#N/A,3\n", "line 2: a vertex is missing"),
        ("a b\nb\tc\n", "line [12]: "),
        ("1\n2\n", "line 1: an edge needs two vertices"),
        ("0 1 0 1 1\n1 0 0 1 1\n", "Is the file a matrix"),
        ("a -> b\nb -> c\n", "column 2 may label the edges"),
        ("e 1 2\ne 2 3\n", "column 1 may label the edges"),
        (MARKET + "pattern general\n2 3 1\n1 2\n", "is square"),
        (MARKET + "pattern general\n99999999999 99999999999 1\n1 2\n", "the limit for a sparse class"),
        ("source,target\n", "the class is empty"),
    ],
)
def test_a_bad_edge_list_is_refused_with_its_cause(file, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(file(text))


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("top", ["", "# Nodes: 9\tEdges: 30\n#\n% made today\n"])
@pytest.mark.parametrize(("end", "last"), [("\n", "\n"), ("\r\n", ""), ("\n", "\n\n")])
def test_plain_edges_equal_the_same_pairs_in_python(file, separator, top, end, last):
    edges = np.random.default_rng(0).choice([0, 1, 2, 10, 99, 100, 2**40, 10**18 - 1], (12, 2))
    H = read_graph(file(top + end.join(f"{a}{separator}{b}" for a, b in edges) + last))
    expected = FiniteClass.from_graph(edges)
    assert list(H.points) == list(expected.points) and np.array_equal(H.matrix, expected.matrix)


def test_two_encodings_of_a_name_are_one(file):
    assert list(read_graph(file("Zoe\u0308,Al\nZo\u00eb,Bo\n")).points) == ["Al", "Bo", "Zo\u00eb"]
    assert list(read_graph(file("\uff11,2\n1,3\n")).points) == [1, 2, 3]
    assert read_matrix(file("si\u0301,no\nno,s\u00ed\nno,no\n")).labels == ("no", "s\u00ed")


def test_a_dash_or_a_thousands_point_among_numbered_vertices_is_refused(file):
    with pytest.raises(InputError, match="line 2: a vertex is missing"):
        read_graph(file("from,to\n-,-\n1,2\n"))
    with pytest.raises(InputError, match=r"line 2: '1\.000' could be the vertex 1 or 1000"):
        read_graph(file("1;2\n999;1.000\n"))
    assert list(read_graph(file("1.000 2.000\n2.000 3.000\n")).points) == [1, 2, 3]


def test_edges_that_are_nearly_plain_keep_their_meaning(file):
    assert list(read_graph(file("7 007\n1 7\n")).points) == ["007", "1", "7"]
    assert list(read_graph(file(f"1 {10**19}\n")).points) == ["1", str(10**19)]
    assert list(read_graph(file("0 1\n5 6\n"), header=True).points) == [5, 6]
    with pytest.raises(InputError, match="line 2"):
        read_graph(file("1 2\n3\n4 5 6\n"))
