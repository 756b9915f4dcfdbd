import pytest

from fewlabel import read_table

TABLE = "id,x\n007,1.5\n008,2.5\n009,3.5\n"


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("id,dx\n009,a|b\n007,a\n", None),
        ("009,a|b\n007,a\n", None),
        ("dx;id\na|b;009\na;007\n", None),
        ("patient\tdx\n009 \ta|b\n007\ta\n007\ta\n008\tNA\n", "dx"),
        ("Diagnoses\nage,dx,id\n4,a|b,009\n5,a,007\n", "dx"),
    ],
)
def test_labels_are_matched_by_id(write, text, target):
    table = read_table(write("t.csv", TABLE), target, id_column="id", labels=write("y.csv", text))
    assert table.y.tolist() == [{"a"}, None, {"a", "b"}]
    assert table.X.to_dict("list") == {"x": [1.5, 2.5, 3.5]}


def test_labels_for_features_in_rows(write):
    labels = write("y.csv", "sample,dx\ns2,b\ns1,a\n")
    table = read_table(write("t.csv", "gene,s1,s2\ng,1,2\n"), labels=labels, features_in_rows=True)
    assert (table.given, table.X["g"].tolist()) == (["a", "b"], [1, 2])


def test_unknown_ids_get_a_warning(write):
    labels = write("y.csv", "id,dx\n007,a\n8,b\n")
    with pytest.warns(UserWarning, match=r"1 of the ids in y\.csv .*'8'"):
        table = read_table(write("t.csv", TABLE), id_column="id", labels=labels)
    assert table.given == ["a", "", ""]


def test_the_tables_own_labels_never_become_a_feature(write):
    path, labels = write("t.csv", "id,x,dx\nu,1,1\nv,2,2\n"), write("y.csv", "id,dx\nu,2\nv,1\n")
    with pytest.warns(UserWarning, match=r"Column 'dx' of t\.csv is ignored"):
        table = read_table(path, id_column="id", labels=labels)
    assert (list(table.X), table.given) == (["x"], ["2", "1"])


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("id,dx\n007,a\n", {"id_column": None}, "Name the id column with `id_column`"),
        ("id,dx\n7,a\n8,b\n", {}, "No id in y.csv .* leading zeros"),
        ("id,dx\n007,a\n007,b\n", {}, "'007' two labels, on line 2 and line 3"),
        ("id,age,dx\n007,4,a\n", {}, "name the labels with `target`"),
        ("id,dx\n007,a\n", {"target": "dxx"}, "No column of y.csv .* Did you mean 'dx'"),
        ("id,dx\n009,a\n007,A\n", {}, "'A' on line 3 of y.csv and 'a' on line 2 of y.csv"),
    ],
)
def test_doubtful_label_files_name_their_cause(write, text, options, cause):
    options = {"id_column": "id", "labels": write("y.csv", text), **options}
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.csv", TABLE), **options)
