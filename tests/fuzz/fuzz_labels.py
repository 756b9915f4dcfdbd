"""Fuzzes the label parser with Python values in many containers. harness.py says how to run it."""

from decimal import Decimal
from fractions import Fraction

import atheris
import numpy as np
import pandas as pd
from harness import refusal_allowed, run
from scipy import sparse

with atheris.instrument_imports(include=["fewlabel"]):
    from fewlabel._base.labels import as_labels, match_labels, parse_labels

ATOMS = [
    *(0, 1, 2, -1, True, False, 2**53 + 1, 2**53, 2**63, 2**64, 10**400, 1.0, 0.5, 1e300),
    *(None, np.nan, np.inf, pd.NA, pd.NaT, np.ma.masked, Fraction(1, 2), Fraction(2), Decimal(1)),
    *(np.float32(2), np.longdouble(2), np.uint64(3), np.datetime64(1, "ns"), np.array(1), {}),
    *("a", "b", "a\0", "\0", "", " ", "?", "-1", "1", "nan", "inf", "1e400", "1_0", b"a", b"\xff"),
    *("a|b", "0|1", "|", "a|?", "9007199254740993", "-1.0", "\ud800"),
]
GROUPS = [list, tuple, set, np.array]
CONTAINERS = [
    *(list, tuple, np.array, np.ma.array, pd.Series, pd.Index, pd.Categorical, pd.DataFrame),
    *(pd.array, sparse.coo_array, np.matrix, lambda rows: np.array(rows, dtype=object)),
]


def value(source, depth=0):
    kind = source.ConsumeIntInRange(0, 7)
    if kind == 7 and depth < 2:
        members = [value(source, depth + 1) for _ in range(source.ConsumeIntInRange(0, 3))]
        return source.PickValueInList(GROUPS)(members)
    return source.ConsumeUnicode(3) if kind == 6 else source.PickValueInList(ATOMS)


def check(data):
    source = atheris.FuzzedDataProvider(data)
    try:
        rows = [value(source) for _ in range(source.ConsumeIntInRange(0, 5))]
        y = source.PickValueInList(CONTAINERS)(rows)
        options = {"unlabeled": value(source), "separator": value(source)}
    except Exception:
        return  # No user could build this either.
    with refusal_allowed():
        as_labels(y, **options)
    with refusal_allowed():
        match_labels(y, np.array(source.PickValueInList([[0, 1], ["a", "1"]])), len(rows))
    labels = None
    with refusal_allowed():
        labels = parse_labels(y)
    if labels is None:
        return
    classes = labels.classes
    assert classes.dtype.kind in "biufU"
    assert (classes[:-1] < classes[1:]).all()
    assert labels.sizes.all()
    if -1 not in classes.tolist():  # "-1.0" beside numbers is a class, with a warning.
        assert np.array_equal(match_labels(y, classes, len(labels.sizes))[1], ~labels.blank)
    assert parse_labels(as_labels(y)).candidates.tolist() == labels.candidates.tolist()


if __name__ == "__main__":
    run(check)
