"""Which way a table lies, and what names its features."""

import numpy as np
import pandas as pd
import pytest

from fewlabel import read_table
from files.writers import COUNTS, FRAME, GENES, NOTES, annotated

ENSEMBL = [f"ENSG{at:011}" for at in range(12)]
LONG = FRAME.reset_index().melt(["id", "dx"], GENES, var_name="what")


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (LONG, {"id_column": "id"}),
        (LONG.rename(columns={"what": "OTU"}).reset_index(names=""), {}),
        (pd.concat([LONG.rename(columns={"what": "Target Name"})] * 3), {"id_column": "id"}),
        (LONG, {"group": "id"}),
        (LONG.sample(frac=0.8, random_state=0).assign(id=lambda t: "s" + t["id"]), {}),
        (
            LONG.rename(columns={"what": "Assay"}).assign(more=np.arange(288) % 7),
            {"id_column": "id"},
        ),
        (LONG.rename(columns={"what": "gene_id"}), {"group": "id", "id_column": "id"}),
    ],
)
def test_a_long_table_is_refused(write, frame, options):
    with pytest.raises(ValueError, match="long form, with a line for each 'id' and"):
        read_table(write("t.csv", frame.to_csv(index=False)), "dx", **options)


@pytest.mark.filterwarnings("ignore:Some ids are repeated")
@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (LONG.rename(columns={"value": "crp"}), {"group": "id"}),
        (LONG.rename(columns={"what": "visit"}), {}),
        (LONG.assign(more=np.arange(288) % 7), {}),
        (LONG.assign(assay=list("uv") * 144, more=np.arange(288) % 7), {}),
    ],
)
def test_visits_are_no_long_form(write, frame, options):
    path = write("t.csv", frame.to_csv(index=False))
    assert len(read_table(path, "dx", id_column="id", **options).X) == 288


@pytest.mark.parametrize("options", [{}, {"target": "dx"}, {"labels": "y.csv"}])
@pytest.mark.parametrize("name", ["named.csv", "ensembl.csv", "t.h5ad"])
def test_a_table_on_its_side_names_the_option(write, name, options):
    NOTES["dx"].rename(index="s{}".format).to_csv("y.csv")
    wide = FRAME[["dx"] * ("target" in options) + GENES].rename(index="s{}".format)
    wide.T.rename_axis("#OTU ID").to_csv("named.csv")
    wide.rename(columns=dict(zip(GENES, ENSEMBL, strict=True))).T.to_csv("ensembl.csv")
    annotated(COUNTS, NOTES.set_axis(wide.index), ENSEMBL).T.write_h5ad("t.h5ad")
    with pytest.raises(ValueError, match="pass `features_in_rows=True`"):
        read_table(name, **options)
    assert read_table(name, **options, features_in_rows=True).X.shape == COUNTS.shape


def test_a_table_that_was_turned_by_mistake(write):
    path, sheet = write("t.csv", "id,g1,g2\np,1,2\nq,3,4\n"), write("y.csv", "id,dx\np,a\nq,b\n")
    with pytest.raises(ValueError, match="omit `features_in_rows=True`"):
        read_table(path, labels=sheet, features_in_rows=True)


def test_a_first_column_that_the_sheet_labels_is_a_sample(write):
    path, sheet = write("t.csv", "p,q\n1,2\n3,4\n"), write("y.csv", "id,dx\np,a\nq,b\n")
    table = read_table(path, labels=sheet, features_in_rows=True)
    assert (table.given, table.X.to_numpy().tolist()) == (["a", "b"], [[1, 3], [2, 4]])


@pytest.mark.parametrize(("corner", "sheet"), [("#OTU ID", None), ("thing", "y.csv")])
def test_samples_may_be_named_by_numbers(write, corner, sheet):
    write("y.csv", "id,dx\n42.10,a\n7,b\n")
    path = write("t.csv", f"{corner},42.10,7,42.1\ng,1,2,3\n")
    table = read_table(path, labels=sheet, features_in_rows=True)
    assert (table.ids, table.given) == (["42.10", "7", "42.1"], sheet and ["a", "b", ""])


@pytest.mark.filterwarnings("ignore:These columns")
def test_a_feature_without_a_symbol_takes_its_id(write):
    path = write("t.csv", "Hugo_Symbol,Entrez_Gene_Id,s1,s2\n,5,1,2\nna,6,3,4\n,,5,6\n")
    with pytest.warns(UserWarning, match="1 feature without a name"):
        assert list(read_table(path, features_in_rows=True).X) == ["5", "na", "unnamed 3"]
    assert read_table(path, features_in_rows=True, features=["6"]).X["6"].tolist() == [3, 4]


@pytest.mark.filterwarnings("ignore:These columns")
def test_the_column_that_names_the_features(write):
    path = write("t.csv", ",Length,symbol,s1,s2\n100,111,A,1,2\n200,222,B,3,4\n")
    assert list(read_table(path, features_in_rows=True).X) == ["100", "200"]
    table = read_table(path, features_in_rows=True, id_column="symbol")
    assert (list(table.X), table.ids) == (["A", "B"], ["s1", "s2"])


@pytest.mark.parametrize(("held", "wanted"), [("", ".3"), (".12", ""), (".1", ".2")])
@pytest.mark.parametrize("name", ["t.csv", "t.h5ad"])
def test_ensembl_ids_match_across_versions(write, name, held, wanted):
    own, features = [each + held for each in ENSEMBL], [each + wanted for each in ENSEMBL[::-1]]
    pd.DataFrame(COUNTS, columns=own).to_csv("t.csv")
    annotated(COUNTS, NOTES, pd.DataFrame({"gene_ids": own}, GENES)).write_h5ad("t.h5ad")
    X = read_table(name, features=features).X
    assert (list(X), X.to_numpy().tolist()) == (features, COUNTS[:, ::-1].tolist())


@pytest.mark.parametrize("is_turned", [False, True])
def test_no_gene_looks_like_an_id(write, is_turned):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (30, 120))).add_prefix("g")
    counts.insert(0, "row", np.random.default_rng(0).permutation(30) * 100 + 10_000)
    counts = counts.rename(index="s{}".format)
    path = write("t.csv", (counts.T if is_turned else counts).to_csv())
    assert read_table(path, features_in_rows=is_turned).X.shape == (30, 121)
