import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fewlabel import as_labels
from fewlabel._base.labels import parse_labels

MATRIX = np.array([[1, 0, 0], [0, 1, 1], [1, 1, 1], [0, 0, 1]], dtype=bool)


@pytest.mark.parametrize(
    "y",
    [
        MATRIX,
        MATRIX.astype(int),
        MATRIX.astype(np.longdouble),
        np.ma.array(MATRIX, dtype=int),
        MATRIX.tolist(),
        sparse.csr_array(MATRIX),
        sparse.coo_matrix(MATRIX),
        pd.DataFrame(MATRIX, columns=list("xyz")),
        [0, {1, 2}, None, 2],
        [[0], [1, 2], [-1], [2]],
        [(0,), (2, 1), (0, 1, 2), np.array([2])],
        [0, "1|2", "?", 2.0],
        pd.Series([0, frozenset({1, 2}), np.nan, 2], index=[9, 8, 7, 6]),
        [Fraction(0), (np.longdouble(1), Fraction(2)), None, 2],
        as_labels(MATRIX),
        pickle.loads(pickle.dumps(as_labels([0, "1|2", None, 2]))),
    ],
)
def test_every_form_gives_the_same_candidates(y):
    labels = parse_labels(y)
    assert labels.classes.tolist() == [0, 1, 2]
    assert labels.candidates.tolist() == MATRIX.tolist()


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA, "", " ", "?", -1, -1.0, "-1"])
@pytest.mark.parametrize("wrap", [list, tuple, pd.Series, lambda y: np.array(y, dtype=object)])
def test_no_blank_marker_becomes_a_class(blank, wrap):
    labels = parse_labels(wrap(["b", blank, " a | b ", "c"]))
    assert labels.classes.tolist() == ["a", "b", "c"]
    assert labels.sizes.tolist() == [1, 3, 2, 1]


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (np.array([3, -1, 5], dtype=np.int8), np.array([3, 5], dtype=np.int8)),
        (np.array([3, np.nan, 5]), np.array([3.0, 5.0])),
        (pd.Series([3, None, 5], dtype="Int64"), np.array([3, 5])),
        (pd.Series(["a", None, "b"], dtype="category"), np.array(["a", "b"])),
        (pd.Series(["a", None, "b"], dtype="string"), np.array(["a", "b"])),
        (np.array([b"a", b"?", b"b"]), np.array(["a", "b"])),
        (np.ma.array([3, 4, 5], mask=[0, 1, 0]), np.array([3, 5])),
        ([3, None, 2**63 + 1], np.array([3, 2**63 + 1], dtype=np.uint64)),
        ([False, None, True], np.array([False, True])),
    ],
)
def test_classes_keep_their_type(y, classes):
    labels = parse_labels(y)
    np.testing.assert_array_equal(labels.classes, classes, strict=True)
    assert labels.exact_codes.tolist() == [0, -1, 1]


def test_a_class_may_appear_only_in_ambiguous_labels():
    assert parse_labels(["a", "b|c", "b"]).classes.tolist() == ["a", "b", "c"]


def test_as_labels_makes_markers_and_separators_into_classes():
    assert parse_labels(as_labels([-1, 1, 1], unlabeled=None)).classes.tolist() == [-1, 1]
    y = as_labels(["a|b", "?", "n/a"], unlabeled="n/a", separator=None)
    assert parse_labels(y).classes.tolist() == ["?", "a|b"]
    assert parse_labels(y).blank.tolist() == [False, False, True]


def test_a_numeric_marker_also_blanks_its_text():
    assert as_labels(["0", "1", "2"], unlabeled=0).tolist() == [None, {"1"}, {"2"}]


@pytest.mark.parametrize("marker", [10**400, np.array(1), {"a": 1}], ids=["long", "array", "dict"])
def test_a_marker_that_no_label_could_equal_is_refused(marker):
    with pytest.raises(ValueError, match="unlabeled must be"):
        as_labels(np.array([1.0, 2.0]), unlabeled=marker)


def test_nan_turned_into_text_is_not_silently_a_class():
    with pytest.warns(UserWarning, match="'nan' is read as a class"):
        parse_labels(np.array(["a", np.nan, "b"]))


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (None, "y is None"),
        ("abc", "one label for each row"),
        ([], "no labels"),
        ([None, -1], "no labels"),
        (["a|b", "a|b"], "no labels"),
        (["a", "a", None], "only one class, 'a'"),
        (["a", "a|b"], "one class in effect"),
        ([-1, 1, 1], r"as_labels\(y, unlabeled=None\)"),
        (np.array([-1.0, 1.0]), r"as_labels\(y, unlabeled=None\)"),
        ([0.5, 1.5], "continuous"),
        ([0, np.inf], "infinity"),
        (["a", 1], "mixes text and numbers"),
        (["a", "b|?"], r"Row 1 .* mixes classes with a blank"),
        (["a", "b", set()], r"Row 2 .* no candidates"),
        ([[1, 0, 0], [0, 1, 1]], "looks like a row of a matrix"),
        (["a", {"b": 1}], "Row 1"),
        ([np.array(1), np.array(2)], "Row 0"),
        ([0, 10**400], r"Row 1 .* 64 bits"),
        ([0, Fraction(1, 2)], "continuous"),
        ([0, 1, "inf"], "mixes text and numbers"),
        ([0, str(2**53), str(2**53 + 1)], "mixes text and numbers"),
        ([1.0, 2**53, 2**53 + 1], "would turn the class 9007199254740993"),
        (["a", "a\0"], "would turn the class"),
        (np.arange(200_000), "200,000 classes in 200,000 rows"),
        (list(map(str, range(20_000))), "as ids or measurements do"),
        (np.array([[0, 2], [1, 2]]), "boolean matrix"),
        (np.array([[1, 0], [0, 0], [0, 1]]), "Row 1 of y has no candidate"),
    ],
)
def test_bad_labels_name_their_cause(y, cause):
    with pytest.raises(ValueError, match=cause):
        parse_labels(y)
