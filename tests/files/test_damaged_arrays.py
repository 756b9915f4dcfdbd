"""Damage on which SciPy or NumPy would end the process, allocate gigabytes or raise SystemError."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from fewlabel import read_table

X = np.arange(6.0).reshape(3, 2)
CELLS = np.array(["a", np.array(["a", "b"], dtype=object), "c"], dtype=object)


def words(*values):
    return struct.pack(f"={len(values)}I", *values)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("table", "old", "new", "cause"),
    [
        (X, words(9, 48), words(8, 48), "unknown type"),
        (X, words(9, 48), words(0xFF09, 48), "unknown type"),
        (X, words(9, 48), words(9, 2**32 - 8), "declares more than it holds"),
        (X, words(6, 8, 6), words(6, 8, 0x806), "ends inside a variable"),  # Marked as complex.
        (X, words(6, 8, 6), words(6, 8, 5), "ends inside a variable"),  # Marked as sparse.
        (X, words(0x10001) + b"X\0\0\0", words(1, 2**32 - 8), "declares more than it holds"),
        (CELLS, words(5, 8, 1, 1), words(5, 0, 1, 1), "no valid shape"),
        (sparse.csc_array(X), words(0, 2, 5), words(0, 2, 0), "columns out of order"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_matlab(write, table, old, new, cause, packed):
    savemat(stream := BytesIO(), {"X": table})
    header, variable = stream.getvalue()[:128], stream.getvalue()[128:]
    assert old in variable
    variable = variable.replace(old, new, 1)
    if packed:
        variable = words(15, len(zlib.compress(variable))) + zlib.compress(variable)
    with pytest.raises(ValueError, match=f"t.mat is cut short, damaged .*{cause}"):
        read_table(write("t.mat", header + variable))


def test_a_struct_in_a_cell_matters_only_if_it_is_read(tmp_path):
    cells = np.array([{"a": 1}] * 3, dtype=object)
    savemat(path := tmp_path / "t.mat", {"X": X, "y": [1, 2, 1], "notes": cells})
    assert read_table(path).given == ["1", "2", "1"]
    with pytest.raises(ValueError, match="a cell holds a struct"):
        read_table(path, "notes")


@pytest.mark.parametrize(
    ("dtype", "cause"), [("<U1", "not Unicode"), (">U1", "not Unicode"), ([("a", "U1")], "records")]
)
def test_characters_beyond_unicode(tmp_path, dtype, cause):
    np.savez(path := tmp_path / "t.npz", X=X, y=np.full(3, 0x7F00007F, "u4").view(dtype))
    with pytest.raises(ValueError, match=cause):
        read_table(path)
