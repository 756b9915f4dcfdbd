"""Hints, markers and coarse labels."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from sklearn.datasets import load_wine

import fewlabel as fl
from tables import cell_counts, few_of_each

COUNTS, KINDS = cell_counts(400)
X = pd.DataFrame(COUNTS).add_prefix("G")
NAMES = np.array(["B", "CD4", "CD8", "NK"], dtype=object)
TRUTH = NAMES[KINDS]
MARKERS = {name: [f"G{10 * k + at}" for at in range(4)] for k, name in enumerate(NAMES)}
TREE = {"T cell": ["CD4", "CD8"], "T or NK": ["T cell", "NK"]}
NOISY = np.where(np.random.default_rng(1).random(400) < 0.25, NAMES[(KINDS + 1) % 4], TRUTH)


def labels(count):
    return np.where(few_of_each(KINDS, count) >= 0, TRUTH, None)


def accuracy(model):
    return np.mean(model.transduction_ == TRUTH)


def finding(model, kind):
    (found,) = (one for one in model.findings_ if type(one).__name__ == kind)
    return found


@pytest.mark.parametrize("weak", [{"hints": NOISY}, {"markers": MARKERS}], ids=["hints", "markers"])
def test_hints_alone_label_a_table_and_claim_nothing(weak, tmp_path):
    fl.save(fl.AutoClassifier().fit(X, None, **weak), tmp_path / "model.npz")
    model = fl.load(tmp_path / "model.npz")
    assert accuracy(model) > 0.95
    assert np.mean(model.predict(X) == TRUTH) > 0.95
    for verdict in model.assessment_, model.assess(X):
        assert (verdict.interval, verdict.n_labelled, verdict.n_blank) == ((0, 1), 0, 400)
        assert str(verdict).startswith("These labels are untested")
        assert verdict.by_class()["accuracy"].isna().all()
    assert not model.accept(0.5).any()
    assert not model.accept(0.5, X).any()
    assert set(model.results()["kind"]) == {"blank"}
    assert not model.label_doubt_.any()
    assert model.label_distributions_.max() < 0.9
    assert model.explain([0])["nearest"].tolist() == [[]]


def test_labels_correct_misleading_hints_and_say_so():
    model = fl.AutoClassifier().fit(X, labels(4), hints=NAMES[(KINDS + 1) % 4])
    assert accuracy(model) > 0.95
    assert str(finding(model, "HintAgreement")).startswith(
        "The hints agree with 0 of the 16 labels"
    )
    assert model.assessment_.n_labelled == 16


def test_a_hint_can_know_what_the_table_does_not():
    noise = np.random.default_rng(0).normal(size=(400, 20))
    model = fl.AutoClassifier().fit(noise, labels(10), hints=TRUTH)
    assert accuracy(model) > 0.9
    assert model.assess(noise[::-1] * -1).accuracy < 0.6


def test_hints_for_a_few_rows_reach_the_others():
    assert accuracy(fl.AutoClassifier().fit(X, [None] * 400, hints=labels(8))) > 0.95


def test_a_class_that_only_hints_name_is_found_but_not_accepted():
    model = fl.AutoClassifier().fit(X, np.where(TRUTH == "NK", None, labels(15)), markers=MARKERS)
    assert accuracy(model) > 0.95
    assert finding(model, "HintedClasses").classes == ["NK"]
    accepted = model.transduction_[model.accept(0.1)]
    assert (len(accepted) > 100, "NK" in accepted) == (True, False)


def test_a_listed_class_may_be_absent_and_a_missing_gene_is_named():
    markers = {**MARKERS, "B": ["g0", "G1+", "G2", "CD19"], "DC": ["G100", "G101", "G102"]}
    with pytest.warns(UserWarning, match="lacks 1 marker: 'CD19'"):
        model = fl.AutoClassifier().fit(X, None, markers=markers)
    assert accuracy(model) > 0.95
    assert finding(model, "AbsentClasses").classes == ["DC"]


def test_a_class_without_evidence_gets_no_rows_at_the_border_of_others():
    table = load_wine(as_frame=True).data
    markers = {"A": ["proline"], "B": ["absent"], "C": ["hue-"]}
    with pytest.warns(UserWarning, match="lacks 1 marker"):
        model = fl.AutoClassifier().fit(table, None, markers=markers)
    assert set(model.transduction_) == {"A", "C"}
    assert finding(model, "AbsentClasses").classes == ["B"]


def test_children_can_be_written_like_candidates():
    model = fl.AutoClassifier(hierarchy={"T cell": "CD4|CD8"}).fit(X, ["T cell", *labels(3)[1:]])
    assert set(model.classes_) == set(TRUTH)


def test_a_marker_is_low_unless_a_feature_has_that_name():
    rows = KINDS < 2
    markers = {"B": ["G0", "G1", "G2"], "CD4": ["G0-", "G1-", "G2 -"]}
    model = fl.AutoClassifier().fit(X[rows], None, markers=markers)
    assert np.mean(model.transduction_ == TRUTH[rows]) > 0.95
    renamed = X[rows].rename(columns={"G10": "G3-", "G11": "G4-"})
    model.fit(renamed, None, markers={"B": ["G3", "G4"], "CD4": ["G3-", "G4-"]})
    assert np.mean(model.transduction_ == TRUTH[rows]) > 0.95


def test_a_parent_is_no_rival_class():
    given = np.where(np.isin(labels(12), TREE["T cell"]), "T cell", labels(12))
    given = np.where(pd.notna(labels(4)), labels(4), given)
    model = fl.AutoClassifier(hierarchy=TREE).fit(X, given)
    assert model.classes_.tolist() == NAMES.tolist()
    assert accuracy(model) > 0.95
    assert set(model.results()["given"]) == {"", "CD4|CD8", *NAMES}
    assert model.score(X, np.where(np.isin(TRUTH, TREE["T cell"]), "T cell", TRUTH)) > 0.95


def test_classes_that_are_never_labelled_apart_share_their_rows_and_their_parent_is_safe(tmp_path):
    is_t = np.isin(TRUTH, TREE["T cell"])
    given = np.where(is_t & pd.notna(labels(15)), "T cell", labels(15))
    with pytest.warns(UserWarning, match="No label tells 'CD4', 'CD8' apart"):
        model = fl.AutoClassifier(hierarchy=TREE).fit(X, given)
    fl.save(model, tmp_path / "model.npz")
    for results in model.results(), fl.load(tmp_path / "model.npz").results(X):
        assert 0.35 < np.mean(results["label"][is_t] == "CD4") < 0.65
        assert results["confidence"][is_t].max() < 0.51
        assert not results["accepted"][is_t].any()
        assert np.mean(results["safe_label"][is_t] == "T cell") > 0.8
        assert set(results["safe_label"][is_t]) <= {"T cell", "T or NK", ""}
        assert results["safe_label"][results["accepted"]].equals(
            results["label"][results["accepted"]].astype(results["safe_label"].dtype)
        )


def test_no_parent_is_safe_without_a_test():
    model = fl.AutoClassifier(hierarchy=TREE).fit(X, None, markers=MARKERS)
    assert set(model.results(max_error=0.4)["safe_label"]) == {""}


def test_with_every_row_labelled_the_verdict_claims_only_agreement():
    assert "does not show that they are true" in str(fl.AutoClassifier().fit(X, TRUTH).assessment_)


@pytest.mark.parametrize(
    ("hierarchy", "weak", "cause"),
    [
        ({"T": ["CD4", "U"], "U": ["T"]}, {}, "circle: '[TU]' > '[TU]' > '[TU]'"),
        ({"T": ["T"]}, {}, "circle"),
        ({"T": []}, {}, "has none"),
        ({"T": {"CD4": ["naive"]}}, {}, "no name of a class"),
        (["T", "CD4"], {}, "must be a dict of parents"),
        ({"Myeloid": ["DC", "Mono"]}, {}, "hierarchy names only unknown classes"),
        ({"T": ["cd4", "CD8"]}, {}, "'CD4' in the labels and 'cd4' in the hierarchy"),
        (None, {"hints": KINDS}, "mix text and numbers"),
        (None, {"hints": KINDS.astype(str)}, "hints name only unknown classes"),
        (None, {"hints": TRUTH[:5]}, "hints has 5"),
        (None, {"markers": {"nk": ["G30"]}}, "only in how they are typed"),
        (None, {"markers": {"B": ["CD19"]}}, "has none of the markers"),
        (None, {"markers": {"B": ["G0", "G0-"]}}, "both high and low"),
        (None, {"markers": ["G0"]}, "must map each class"),
    ],
)
def test_bad_input_is_refused(hierarchy, weak, cause):
    with pytest.raises(ValueError, match=cause):
        fl.AutoClassifier(hierarchy=hierarchy).fit(X, labels(2), **weak)


def test_markers_that_mark_nothing_are_refused():
    with pytest.raises(ValueError, match="fewer than two classes"):
        fl.AutoClassifier().fit(X, None, markers={"a": ["G100", "G101"], "b": ["G102", "G103"]})


def test_annotate_takes_all_that_fit_takes():
    obs = pd.DataFrame({"kind": labels(10), "cluster": NOISY, "picked": np.arange(400) < 3})
    adata = AnnData(COUNTS, obs.rename(index=str), pd.DataFrame(index=X.columns.astype(object)))
    options = {"hints": "cluster", "markers": MARKERS, "hierarchy": TREE, "covariates": ["G299"]}
    model = fl.annotate(adata, "kind", targeted="picked", **options)
    assert model.covariates_ == ["G299"]
    assert np.mean(adata.obs["fewlabel_safe_label"] == TRUTH) > 0.7
    fl.annotate(adata, markers=MARKERS)
    assert "fewlabel_safe_label" not in adata.obs
    assert np.mean(adata.obs["fewlabel_label"] == TRUTH) > 0.95
