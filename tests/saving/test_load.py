"""What ``load`` refuses."""

import gzip
import json
import pickle
import re
from functools import cache
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from numpy.lib import format as npy

import fewlabel as fl
from fewlabel._base.versions import FORMAT_VERSION
from fewlabel._io import limits
from fewlabel._io.models import container
from fewlabel._io.models.api import model_bytes
from fewlabel._io.models.document import decode
from saving.examples import EXAMPLES, FOLDER, fitted, tables


@cache
def saved(name):
    return model_bytes(fitted(name))


GOOD = saved("knn")


def assert_refused(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=cause) as caught:
        fl.load(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)


def with_member(name, content, compression=None, original=GOOD):
    stream = BytesIO()
    with ZipFile(BytesIO(original)) as old, ZipFile(stream, "w") as new:
        for other in sorted(set(old.namelist()) - {name}):
            new.writestr(other, old.read(other))
        if content is not None:
            new.writestr(name, content, compression)
    return stream.getvalue()


def npy_bytes(array):
    stream = BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def parts(name, path):
    path.write_bytes(saved(name))
    header, arrays = container.unpack(path)
    return header.model, arrays


def changed(name, field, change, path):
    """Return a file in which the array or value at ``field`` has gone through ``change``."""
    model, arrays = parts(name, path)
    holder, key = arrays, f"model/{field}"
    if key not in arrays:
        *steps, key = (int(step) if step.isdigit() else step for step in field.split("/"))
        (holder,) = model.values()
        for step in steps:
            holder = holder[step]
    holder[key] = change(holder[key]) if callable(change) else change
    return container.pack(model, arrays)


def with_nodes(field, value):
    def change(nodes):
        nodes[field][0] = value
        return nodes

    return change


def test_cut_files(path):
    for length in range(0, len(GOOD), 97):
        assert_refused(path, GOOD[:length], "cut short")


def test_a_flipped_bit_is_refused_or_changes_nothing(path):
    for position in range(0, len(GOOD), 7):
        content = bytearray(GOOD)
        content[position] ^= 1 << position % 8
        path.write_bytes(content)
        try:
            model = fl.load(path)
        except ValueError:
            continue
        assert model_bytes(model) == GOOD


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
        (with_member("model/_points.npy", None), "lacks the array model/_points"),
        (container.pack({"os.system": {}}, {}), "unknown kind 'os.system'"),
        (container.pack({"PartialLabelKNN": {}}, {}), "no fitted model"),
        (with_member("spare.npy", npy_bytes(np.uint8([2]).view(bool))), "does not allow"),
        (with_member("model/_points.npy", npy_bytes([None])), "is a pickle"),
        (with_member("model/_points.npy", bytes(10**6), ZIP_DEFLATED), "more than its own size"),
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
    assert_refused(path, with_member("model/_points.npy", stream.getvalue()), "another size")


def test_a_file_past_the_limit(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert_refused(path, GOOD, "more than 1,000 bytes")


@pytest.mark.parametrize(
    ("name", "field", "change", "cause"),
    [
        ("knn", "n_neighbors", -1, "n_neighbors must be"),
        ("knn", "n_jobs", "all", "n_jobs must be"),
        ("knn", "predict", 1, "no place for PartialLabelKNN.predict"),
        ("knn", "_scaling", None, "instance of Scaling"),
        ("knn", "_scaling", {"tuple": 1}, "malformed"),
        ("knn", "_points", lambda points: points * np.nan, "no NaN"),
        ("knn", "_points", np.transpose, "cannot score a row"),
        ("knn", "feature_names_in_/objects", ["p"], "count of features"),
        ("knn", "classes_", np.flip, "two or more classes, in order"),
        ("knn", "transduction_", np.char.upper, "do not fit its classes"),
        ("reduct", "n_features_in_", 10**12, "count of features"),
        ("pearson", "_chosen", np.zeros_like, "repeat or are out of range"),
        ("stable", "random_state/random/1", 625, "wrong key or position"),
        ("metric", "_k", 2.5, "valid integer"),
        ("graph", "graph", "precomputed", "cannot score a row"),
        ("precomputed", "graph", "knn", "cannot score a row"),
        ("ridge", "_members", [], "cannot score a row"),
        ("auto", "prediction/errors/sharpness", lambda values: values * np.nan, "no NaN"),
        ("forest", "estimators_/0/tree_/0", with_nodes("left_child", 0), "do not form a tree"),
        ("forest", "estimators_/0/tree_/0", with_nodes("right_child", 99), "do not form a tree"),
        ("forest", "estimators_/0/tree_/0", with_nodes("feature", 3), "do not form a tree"),
        ("forest", "estimators_/0/tree_/1", lambda values: values[:1], "do not form a tree"),
        ("s3vm", "_machines/0/_n_support", lambda counts: counts + 1, "do not fit together"),
        ("s3vm", "_machines/0/_dual_coef_", lambda dual: dual[:, 1:], "do not fit together"),
        ("s3vm", "_machines/0/SVC/kernel", "precomputed", "do not fit together"),
        ("s3vm", "_machines/0/SVC/_impl", "one_class", "no place for SVC._impl"),
    ],
)
def test_wrong_values(name, field, change, cause, path):
    assert_refused(path, changed(name, field, change, path), cause)


def test_a_missing_parameter_takes_its_default_but_state_is_required(path):
    model, arrays = parts("knn", path)
    del model["PartialLabelKNN"]["n_neighbors"]
    path.write_bytes(container.pack(model, arrays))
    assert fl.load(path).n_neighbors == 3
    del model["PartialLabelKNN"]["_points"]
    assert_refused(path, container.pack(model, arrays), "_points: it is missing")


@pytest.mark.parametrize("member", ["committee/sample", "committee/readouts/gaussian", "exact"])
def test_a_damaged_file_of_format_1(member, path):
    content = (FOLDER / "version1" / "auto.npz").read_bytes()
    damaged = with_member(f"fitted/{member}.npy", npy_bytes(np.ones((2, 2))), original=content)
    assert_refused(path, damaged, "damaged")


def spoiled(array):
    """Yield copies with another shape, another type or a bad cell."""
    yield from (array[None], array[:0], np.zeros(array.shape, np.complex64))
    if array.size == 0:
        return
    for axis in range(array.ndim):
        yield np.delete(array, 0, axis)
    for cell in {"f": [np.nan, -np.inf], "i": [-1, 1000]}.get(array.dtype.kind, []):
        copy = array.copy()
        copy.flat[-1] = cell
        yield copy


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.filterwarnings("ignore")
def test_a_spoiled_array_is_refused_or_does_no_harm(name, path):
    """A crash would end the test run."""
    model, arrays = parts(name, path)
    rows, refused = tables(name)[1], 0
    for field in (field for field in arrays if not re.search(r"/[1-9]/[^01]", field)):
        for array in spoiled(arrays[field]):
            try:
                loaded = decode(model, {**arrays, field: array}, FORMAT_VERSION)
                if hasattr(loaded, "predict_proba"):
                    assert np.allclose(loaded.predict_proba(rows).sum(axis=1), np.ones(len(rows)))
                else:
                    assert len(loaded.transform(rows)) == len(rows)
            except (ValueError, IndexError, TypeError):
                refused += 1
    assert refused


def test_the_other_byte_order_is_read(path):
    model, arrays = parts("auto", path)
    swapped = {name: array.astype(array.dtype.newbyteorder()) for name, array in arrays.items()}
    path.write_bytes(container.pack(model, swapped))
    assert model_bytes(fl.load(path)) == saved("auto")
