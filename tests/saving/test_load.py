"""What ``load`` refuses."""

import gzip
import json
import pickle
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from numpy.lib import format as npy

import fewlabel as fl
from fewlabel._io.models import container
from fewlabel._io.models.api import model_bytes
from fewlabel._io.readers import limits
from saving.examples import EXAMPLES, FOLDER, tables

KEPT = FOLDER / f"version{container.VERSION}"
GOOD = (KEPT / "knn.npz").read_bytes()


def assert_refused(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=cause) as caught:
        fl.load(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)


def with_member(name, content, compression=None):
    stream = BytesIO()
    with ZipFile(BytesIO(GOOD)) as old, ZipFile(stream, "w") as new:
        for other in sorted(set(old.namelist()) - {name}):
            new.writestr(other, old.read(other))
        if content is not None:
            new.writestr(name, content, compression)
    return stream.getvalue()


def npy_bytes(array):
    stream = BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def changed(name, field, change):
    """Return a kept file in which the array or value at ``field`` has gone through ``change``."""
    model, arrays = container.unpack(KEPT / f"{name}.npz")
    holder, key = arrays, field
    if field not in arrays:
        *steps, key = (int(step) if step.isdigit() else step for step in field.split("/"))
        holder = model
        for step in steps:
            holder = holder[step]
    holder[key] = change(holder[key]) if callable(change) else change
    return container.pack(model, arrays)


def test_cut_files(path):
    for length in range(0, len(GOOD), 97):
        assert_refused(path, GOOD[:length], "cut short")


def test_a_flipped_bit_is_refused_or_changes_nothing(path):
    expected = model_bytes(fl.load(KEPT / "knn.npz"))
    for position in range(0, len(GOOD), 7):
        content = bytearray(GOOD)
        content[position] ^= 1 << position % 8
        path.write_bytes(content)
        try:
            model = fl.load(path)
        except ValueError:
            continue
        assert model_bytes(model) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,label\n1,a\n", "not a fewlabel model .File is not a zip file"),
        (pickle.dumps(fl.PartialLabelKNN()), "not a zip file"),
        (gzip.compress(bytes(10**6)), "not a zip file"),
        (with_member("header.json", None), "it has no header.json"),
        (with_member("header.json", "[]"), "of another format"),
        (with_member("header.json", "[" * 10**5), "damaged"),
        (with_member("header.json", '{"format": "fewlabel model"}'), "no valid version"),
        (with_member("fitted/points.npy", None), "fitted/points has no array"),
        (with_member("spare.npy", npy_bytes([1])), "spare belongs to no field"),
        (with_member("fitted/points.npy", npy_bytes([None])), "is a pickle"),
        (with_member("fitted/points.npy", bytes(10**6), ZIP_DEFLATED), "more than its own size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_foreign_and_incomplete_files(content, cause, path):
    assert_refused(path, content, cause)


def test_a_newer_version(path):
    header = json.dumps({"format": "fewlabel model", "version": 99})
    assert_refused(path, with_member("header.json", header), r"version 99, .* Upgrade fewlabel")


@pytest.mark.parametrize(("dtype", "shape"), [("f8", (10**6, 10**6)), ("U0", (10**12,))])
def test_a_small_file_that_declares_a_huge_array(dtype, shape, path):
    stream = BytesIO()
    npy.write_array_header_1_0(stream, {"descr": dtype, "fortran_order": False, "shape": shape})
    assert_refused(path, with_member("fitted/points.npy", stream.getvalue()), "another size")


def test_a_file_past_the_limit(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert_refused(path, GOOD, "more than 1,000 bytes")


@pytest.mark.parametrize(
    ("name", "field", "change", "cause"),
    [
        ("knn", "kind", "os.system", "unknown kind 'os.system'"),
        ("knn", "parameters", {}, "parameters/n_neighbors is missing"),
        ("knn", "parameters/n_neighbors", -1, "n_neighbors must be"),
        ("knn", "parameters/n_jobs", "all", "n_jobs must be"),
        ("knn", "fitted/predict", 1, "unknown field 'predict'"),
        ("knn", "output", "pandas", "output is unknown"),
        ("knn", "fitted/feature_names", ["p"], "has 1 features instead of 3"),
        ("knn", "fitted/classes", np.flip, "two or more classes, in order"),
        ("knn", "fitted/transduction", np.char.upper, "not a class"),
        ("knn", "fitted/scaling/width", np.zeros_like, "width holds a value that is out of range"),
        ("knn", "fitted/candidates", np.zeros_like, "has an empty row"),
        ("reduct", "fitted/n_features", 10**12, "n_features is out of range"),
        ("pearson", "fitted/selected", np.zeros_like, "repeats a position"),
        ("stable", "parameters/random_state/position", 625, "position is out of range"),
        ("stable", "parameters/random_state/key", [1], "key of the wrong length"),
        ("metric", "fitted/n_neighbors", 2.5, "not a whole number"),
        ("graph", "parameters/graph", "precomputed", "does not fit graph"),
        ("precomputed", "parameters/graph", "knn", "does not fit graph"),
        ("ridge", "fitted/subspaces", [], "subspaces is too short"),
        ("auto", "fitted/committee/n_labelled", 13, "n_labelled is out of range"),
        ("auto", "fitted/committee/coordinates/raw", np.zeros_like, "lack an axis"),
        ("auto", "fitted/committee/sample", np.ones_like, "sample is constant"),
        ("auto", "fitted/encoding/categories/0/0", 4, "names a column out of range"),
        ("auto", "fitted/encoding/categories/0/1", ["north"], "4 encoded columns instead of 5"),
    ],
)
def test_wrong_values(name, field, change, cause, path):
    assert_refused(path, changed(name, field, change), cause)


def test_numbers_that_overflow_give_no_labels(path):
    path.write_bytes(changed("precomputed", "fitted/node_shares", lambda array: array + 1.7e308))
    with np.errstate(all="ignore"), pytest.raises(ValueError, match="row 0 of X overflow"):
        fl.load(path).predict(tables("precomputed")[1] + 1)


def spoiled(array):
    """Yield copies with another shape, another type or a bad cell."""
    yield from (array[None], array[:0], array.astype(np.complex64 if array.dtype != "U1" else "S"))
    for axis in range(array.ndim):
        yield np.delete(array, 0, axis)
    for cell in {"f": [np.nan, -np.inf], "i": [-1, 1000]}.get(array.dtype.kind, []):
        copy = array.copy()
        copy.flat[-1] = cell
        yield copy


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_array_is_checked(name, path):
    model, arrays = container.unpack(KEPT / f"{name}.npz")
    # Nothing else fixes the length of a selector's list, and later items have the first's form.
    fields = [field for field in arrays if not set(field) & set("1234")]
    for field in fields:
        for array in spoiled(arrays[field]):
            if field != "fitted/selected" or array.shape != (1,):
                assert_refused(path, container.pack(model, {**arrays, field: array}), "fitted/")


def test_the_other_byte_order_is_read(path):
    model, arrays = container.unpack(KEPT / "auto.npz")
    swapped = {name: array.astype(array.dtype.newbyteorder()) for name, array in arrays.items()}
    path.write_bytes(container.pack(model, swapped))
    assert model_bytes(fl.load(path)) == model_bytes(fl.load(KEPT / "auto.npz"))
