"""The text formats other than plain CSV."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fewlabel import read_table
from fewlabel._io.formats import registry
from fewlabel._io.raw.matrix import Matrix

ARFF = """% A comment
@RELATION study
@attribute 'the age' numeric
@attribute\tvisits\tINTEGER
@attribute stage {1, 2, 'very late'}
@attribute dx {-1, 1, -1|1}
@data
"""
GCT = "#1.2\t\t\t\n2\t3\t\t\nName\tDescription\t01\t02\t03\ng1\tx y\t1\t2\t3\ng2\t\t4\t\t6\n"
GCT_1_3 = (
    "#1.3\n2\t3\t2\t2\nid\tsymbol\tnote\t01\t02\t03\ndx\tna\tna\tB\tB\tA\nsite\tna\tna\tu\tv\tw\n"
    "g1\tx\ty\t1\t2\t3\ng2\tx\ty\t4\tNaN\t6\n"
)


@pytest.mark.parametrize(("name", "mark"), [("t.csv.gz", ","), ("t.tsv.gz", "\t"), ("t.txt", "|")])
def test_delimited_text(write, name, mark):
    table = read_table(write(name, "x,dx\n1.5,a\n2,b\n".replace(",", mark)), "dx")
    assert (table.X["x"].tolist(), table.given, table.ids) == ([1.5, 2], ["a", "b"], ["1", "2"])


def test_quoted_cells_may_hold_marks_and_line_breaks(write):
    path = write("t.csv", 'id,"x,\nin mg",dx\n"a, ""b""",1,"u,v"\nc,2,u\n')
    table = read_table(path, "dx", id_column="id", separator=",")
    assert (list(table.X), table.ids) == (["x, in mg"], ['a, "b"', "c"])
    assert table.y.tolist() == [{"u", "v"}, {"u"}]


def test_a_line_break_in_an_id_is_kept_and_moves_the_line_numbers(write):
    text = 'id,x\n"a\nb",1\nc,2\n'
    table = read_table(write("t.csv", text), id_column="id")
    assert (table.ids, table.X["x"].tolist()) == (["a\nb", "c"], [1, 2])
    with pytest.raises(ValueError, match="'low' on line 5"):
        read_table(write("t.csv", text + "d,low\n"), id_column="id")


def test_a_new_format_takes_one_entry_in_the_registry(write, monkeypatch):
    def read(file, request):
        return Matrix(request, ["a", "b"], values=np.load(file.content()))

    monkeypatch.setattr(registry, "FORMATS", [registry.Format("an array", read, ".npy")])
    np.save("t.npy", [[1.0, 0.5], [2.0, 1.5]])
    table = read_table("t.npy", "a")
    assert (table.X.to_dict("list"), table.given) == ({"b": [0.5, 1.5]}, ["1", "2"])


def test_a_cut_gzip_file_is_refused(write):
    Path("t.csv.gz").write_bytes(gzip.compress(b"x,dx\n1,a\n2,b\n")[:-6])
    with pytest.raises(ValueError, match="cut short"):
        read_table("t.csv.gz", "dx")


@pytest.mark.parametrize("name", ["t.arff", "t.arff.gz"])
@pytest.mark.parametrize(
    "rows",
    [
        "4.5,0,'very late',-1\n?,2.5,1,1\n0,3,?,?\n",
        "{0 4.5, 2 'very late'}\n{0 ?, 1 2.5, 3 1}\n{1 3, 2 ?, 3 ?}\n",
    ],
)
def test_arff_dense_and_sparse(write, name, rows):
    table = read_table(write(name, ARFF + rows))
    assert_array_equal(table.X[["the age", "visits"]], [[4.5, 0], [np.nan, 2.5], [0, 3]])
    assert list(table.X["stage"].cat.categories) == ["1", "very late"]
    assert table.X["stage"].cat.codes.tolist() == [1, 0, -1]
    assert table.y.tolist() == [{"-1"}, {"1"}, None]


def test_arff_with_another_target(write):
    table = read_table(write("t.arff", ARFF + "1,2,1,-1\n3,4,2,-1\n"), "stage")
    assert (list(table.X), table.given) == (["the age", "visits", "dx"], ["1", "2"])


@pytest.mark.parametrize("name", ["heart", "t.txt", "t.libsvm", "t.svm.gz"])
def test_libsvm_keeps_minus_one_as_one_of_two_classes(write, name):
    table = read_table(write(name, "# A comment\n+1 1:0.5 3:2 \n-1 2:-1\n-1\n"))
    assert table.X.to_dict("list") == {"1": [0.5, 0, 0], "2": [0, -1, 0], "3": [2, 0, 0]}
    assert table.y.tolist() == [{"1"}, {"-1"}, {"-1"}]


def test_libsvm_with_candidates_blanks_and_indices_from_zero(write):
    table = read_table(write("t.svm", "1,2 0:5\n-1 1:6\n3 0:7\n"))
    assert table.X.to_dict("list") == {"0": [5, 0, 7], "1": [0, 6, 0]}
    assert table.y.tolist() == [{"1", "2"}, None, {"3"}]


def test_libsvm_gives_zeros_for_named_features_that_no_row_mentions(write):
    table = read_table(write("t.svm", "1 2:5\n1 2:6\n"), features=["1", "2", "3"])
    assert table.X.to_numpy().tolist() == [[0, 5, 0], [0, 6, 0]]


def test_three_signed_labels_get_a_warning(write):
    path = write("t.svm", "-1 1:1\n0 1:2\n1 1:3\n")
    with pytest.warns(UserWarning, match="pass `unlabeled='0'`"):
        assert read_table(path).y.tolist() == [None, {"0"}, {"1"}]
    assert read_table(path, unlabeled="0").y.tolist() == [{"-1"}, None, {"1"}]


@pytest.mark.parametrize("name", ["t.gct", "t.gct.gz"])
@pytest.mark.parametrize("codes", ["0 0 1", "1 1 2", "B B A", "x x y"])
def test_gct_takes_the_cls_file_beside_it(write, name, codes):
    write("t.cls", f"3 2 1\n# B A\n{codes}\n")
    table = read_table(write(name, GCT))
    assert_array_equal(table.X[["g1", "g2"]], [[1, 4], [2, np.nan], [3, 6]])
    assert (table.ids, table.given) == (["01", "02", "03"], ["B", "B", "A"])


def test_gct_1_3_takes_its_labels_from_a_row_of_notes(write):
    table = read_table(write("t.gct", GCT_1_3), "dx")
    assert_array_equal(table.X, [[1, 4], [2, np.nan], [3, 6]])
    assert (table.ids, table.given) == (["01", "02", "03"], ["B", "B", "A"])


def test_cls_with_blanks_and_candidates(write):
    labels = write("other.cls", "3 2 1\n# B A\n0 ? 0|1\n")
    assert read_table(write("t.gct", GCT), labels=labels).y.tolist() == [{"B"}, None, {"A", "B"}]


def test_cls_codes_out_of_order_get_a_warning(write):
    write("t.cls", "3 2 1\n# B A\n1 0 0\n")
    with pytest.warns(UserWarning, match="1 is read as 'A'"):
        assert read_table(write("t.gct", GCT)).given == ["A", "B", "B"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 2 1\n# B A\n0 1\n", "has 2 labels, but t.gct has 3 samples"),
        ("3 2 1\n# B cell A\n0 1 1\n", "names 3 classes, but line 1 counts otherwise"),
        ("3 2 1\n# B A\n0 1 2\n", "do not fit its classes"),
        ("#numeric\n#dose\n1 2 3\n", "not a CLS file of classes"),
    ],
)
def test_a_wrong_cls_file_names_its_cause(write, text, cause):
    write("t.cls", text)
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.gct", GCT))


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("t.arff", ARFF + "1,2,1,1\n1,2,3,1\n", {}, "Line 9 .* its @attribute does not list"),
        ("t.arff", ARFF + "1,2,1\n", {}, "Line 8 .* one value for each @attribute"),
        ("t.arff", ARFF + "1,2,1,1\nold,2,1,1\n", {}, "holds 'old' on line 9"),
        ("t.arff", ARFF, {}, "no rows"),
        ("t.arff", "x,dx\n1,a\n", {}, "not valid ARFF"),
        ("t.arff", ARFF, {"features_in_rows": True}, "takes no `features_in_rows=True`"),
        ("t.svm", "1 1:2\n2 3:1 2:1\n1 1:1\n", {}, "Line 2 of t.svm is not in the libsvm format"),
        ("t.svm", "1 1:2\n", {"target": "dx"}, "Omit `target`"),
        ("t.gct", GCT.replace("2\t3\t\t", "5\t3"), {}, "declares 5 features .* holds 2 and 3"),
        ("t.gct", GCT.replace("#1.2", "genes"), {}, "not a GCT file"),
        ("t.cls", "3 2 1\n", {}, "pass this to `labels`"),
    ],
)
def test_a_wrong_file_names_its_cause(write, name, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write(name, text), **options)


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,NA,p % the first\n2,'it\\'s 5%',q\n",
        '1.5\tNA\tp\n2 "it\'s 5%" q,\n',
        "1.5,NA,p,{1}\n{0 2, 1 'it\\'s 5%', 2 q}\n",
        "{0 1.5}, {1} % the first\n{0\t2,1\t'it\\'s 5%',2\tq}\n",
    ],
)
def test_arff_as_weka_reads_it(write, rows):
    header = (
        "@relation r\n@attribute 'Bell\\'s' real % mg\n@attribute\tland\t{NA 'it\\'s 5%'}\n"
        "@attribute class{p,q} % {the last}\n@data % rows\n"
    )
    table = read_table(write("t.arff", header + rows))
    assert table.X.to_dict("list") == {"Bell's": [1.5, 2], "land": ["NA", "it's 5%"]}
    assert table.given == ["p", "q"]


def test_arff_weights_get_a_warning_and_a_declared_class_does_not(write):
    text = "@relation r\n@attribute x real\n@attribute class {NA,EU}\n@data\n1,NA,{2.5}\n2,EU\n"
    with pytest.warns(UserWarning, match="have weights, which are not used"):
        assert read_table(write("t.arff", text)).y.tolist() == [{"NA"}, {"EU"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF + "1,2,'very,1\n", "Line 8 .* a quote that is not closed"),
        (ARFF + "{0 1, 9 2}\n", "Line 8 .* numbers and values"),
        (ARFF + "{0 1, 0 2}\n", "Line 8 .* numbers and values"),
        (ARFF + "{0 1, 1 2\n", "Line 8 .* numbers and values"),
        (ARFF.replace("numeric", "relational"), "Line 3 .* needs a name, and then"),
        (ARFF.replace("stage", "dx"), "Line 6 .* repeats the name"),
    ],
)
def test_a_wrong_arff_line_names_its_cause(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.arff", text))


@pytest.mark.parametrize(
    "note",
    ["fever, cough, rash\nsecond line", "fever, cough\nrash, itch", "a,b,c\n\nd", "long" * 35_000],
    ids=lambda note: note[:20],
)
def test_a_note_may_hold_commas_and_line_breaks_and_be_long(write, note):
    path = write("t.csv", f'x,note,dx\n1,"{note}",p\n2,well,q\n')
    table = read_table(path, "dx", id_column="note")
    assert (table.ids, table.given) == ([note, "well"], ["p", "q"])


def test_excels_hint_names_the_delimiter_and_is_no_row(write):
    table = read_table(write("t.csv", "sep=:\n1,5:a\n2:b\n"), "2", header=False)
    assert (table.X["1"].tolist(), table.given) == ([1.5, 2], ["a", "b"])
