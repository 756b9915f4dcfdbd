import numpy as np
import pytest
from scipy.io import savemat

from fewlabel import read_table

CSV = "id,dx,run,a\np,x,01,1.5\nq,y,1.0,2.5\nr,,01,4\n"
PLAIN = "id,a\np,1.5\nq,2.5\nr,4\n"
LABELS = "run,id,dx\n01,r,\n1.0,q,y\n01,p,x\n"
ARFF = "@relation r\n@attribute run {01,1.0}\n@attribute a real\n@attribute dx {x,y}\n@data\n"
SIDEWAYS = "id\tp\tq\tr\ndx\tx\ty\t\nrun\t01\t1.0\t01\na\t1.5\t2.5\t4\n"
ARRAYS = {"X": [[1.5], [2.5], [4]], "dx": ["x", "y", "?"], "run": ["01", "1.0", "01"]}


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("t.csv", CSV, {"id_column": "id"}),
        ("t.tsv", SIDEWAYS, {"features_in_rows": True}),
        ("t.gct", "#1.3\n1\t3\t0\t2\n" + SIDEWAYS, {}),
        ("t.arff", ARFF + "01,1.5,x\n1.0,2.5,y\n01,4,?\n", {}),
        ("t.arff", ARFF + "{1 1.5}\n{0 1.0, 1 2.5, 2 y}\n{1 4, 2 ?}\n", {}),
        ("t.csv", PLAIN, {"id_column": "id", "labels": "labels.csv"}),
        ("t.npz", "", {}),
        ("t.mat", "", {}),
    ],
)
def test_batches_stay_as_spelt_and_are_no_feature(write, name, text, options):
    write("labels.csv", LABELS)
    np.savez("t.npz", **ARRAYS)
    savemat("t.mat", ARRAYS)
    table = read_table(write(name, text) if text else name, "dx", batch="run", **options)
    assert table.batch == ["01", "1.0", "01"]
    assert table.X.to_numpy().tolist() == [[1.5], [2.5], [4]]
    assert table.y.tolist() == [{"x"}, {"y"}, None]


@pytest.mark.parametrize(
    ("text", "batch", "cause"),
    [
        (CSV.replace("1.0", ""), "run", "missing on line 3. Fill it in"),
        (CSV.replace("01", "NA"), "run", r"line 2 \('NA' marks a gap\), and in 1 more"),
        (CSV, "runs", "No column is named 'runs'. Did you mean 'run'"),
        (CSV, "dx", "'dx' holds the labels .* cannot also be `batch`"),
        (CSV, "id", "'id' holds the ids .* cannot also be `batch`"),
    ],
)
def test_mistakes(write, text, batch, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.csv", text), "dx", id_column="id", batch=batch)


@pytest.mark.parametrize(
    ("text", "batch", "cause"),
    [
        (LABELS.replace("01,r,\n", ""), "run", "missing on the row of labels.csv for the id 'r'"),
        (LABELS + "02,p,x\n", "run", "gives the id 'p' two batches, on line 4 and line 5"),
        (LABELS, "site", "No column of t.csv or labels.csv is named 'site'"),
        (LABELS, "dx", "cannot also be `batch`"),
    ],
)
def test_mistakes_in_a_file_of_labels(write, text, batch, cause):
    labels = write("labels.csv", text)
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.csv", PLAIN), "dx", id_column="id", batch=batch, labels=labels)


def test_an_unseen_space_does_not_split_a_batch(write):
    text = CSV.replace("01", "run\N{NO-BREAK SPACE}A", 1).replace("01", "run A")
    table = read_table(write("t.csv", text), "dx", id_column="id", batch="run")
    assert table.batch == ["run A", "1.0", "run A"]


def test_two_spellings_get_a_warning(write):
    with pytest.warns(UserWarning, match="'01' and '1' are two batches"):
        read_table(write("t.csv", CSV.replace("1.0", "1")), "dx", id_column="id", batch="run")


def test_repeated_ids_suggest_subjects_and_may_serve_as_them(write):
    path = write("t.csv", "patient,dx,a\np,x,1.5\np,x,2.5\nq,y,4\n")
    with pytest.warns(UserWarning, match="repeated: 'p'.* pass their column to `group`"):
        assert read_table(path, "dx", id_column="patient").groups is None
    table = read_table(path, "dx", id_column="patient", group="patient")
    assert (table.ids, table.groups, list(table.X)) == (list("ppq"), list("ppq"), ["a"])


@pytest.mark.parametrize("name", ["t.npz", "t.mat"])
def test_subjects_may_be_an_array(write, name):
    np.savez("t.npz", **ARRAYS)
    savemat("t.mat", ARRAYS)
    assert read_table(name, "dx", group="run").groups == ARRAYS["run"]
    with pytest.raises(ValueError, match="cannot also be `group`"):
        read_table(name, "dx", group="dx")


@pytest.mark.parametrize(
    ("text", "group", "cause"),
    [
        (CSV.replace("1.0", ""), "run", "subject is missing on line 3.* a name of its own"),
        (CSV.replace("1.0", "#REF!"), "run", "subject on line 3 is #REF!"),
        (CSV, "dx", "'dx' holds the labels .* cannot also be `group`"),
    ],
)
def test_mistakes_in_subjects(write, text, group, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.csv", text), "dx", id_column="id", group=group)
