"""Fuzzes ``load`` with edits of kept and fresh models. harness.py says how to run it.

The edits are made inside the archive, which is then packed again, so its checksums hold.
"""

import json
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import atheris
import numpy as np
from harness import refusal_allowed, run

with atheris.instrument_imports(include=["fewlabel"]):
    from fewlabel import load
    from fewlabel._io.models.api import model_bytes

sys.path.insert(0, str(Path(__file__).parents[1]))
from saving import examples

NUMBERS = [0, 1, -1, 2, 3, 11, 12, 0.5, 5e-324, 1e-200, 1e200, 1.7e308, -1.7e308, np.inf, np.nan]
VALUES = [*NUMBERS, 2**31, 2**63, 10**400, None, True, False, "", "\ud800", [], {}, [[]], [1, 1]]
VALUES += ["knn", "precomputed", "novel", "harmonic", "linear", "sparse", "low_rank"]
VALUES += ["ridge", "1nn", "pandas", "polars"]
TYPES = ["f2", "f4", "f8", "g", "i1", "i8", "u8", "?", "U2", "S2", ">f8", "M8[s]", "f8,f8"]


def members_of(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


FILES = [(path.stem, path.read_bytes()) for path in sorted(examples.FOLDER.glob("version*/*.npz"))]
FILES += [(name, model_bytes(examples.fitted(name))) for name in examples.EXAMPLES]
MODELS = [(members_of(content), examples.tables(name)[1]) for name, content in FILES]


def slots(holder):
    for key in holder if isinstance(holder, dict) else range(min(len(holder), 3)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from slots(holder[key])


def edited_header(content, source):
    header = json.loads(content)
    holder, key = source.PickValueInList(list(slots(header)))
    other, other_key = source.PickValueInList(list(slots(json.loads(content))))
    holder[key] = source.PickValueInList([other[other_key]] * 9 + VALUES)
    if source.ConsumeIntInRange(0, 9) == 9:
        del holder[key]
    return json.dumps(header).encode()


def edited_array(content, source):
    array, kind = np.load(BytesIO(content)), source.ConsumeIntInRange(0, 5)
    if kind < 3:
        cells = [source.ConsumeIntInRange(0, array.size - 1), slice(None), slice(None, None, 2)]
        array.flat[cells[kind]] = source.PickValueInList(NUMBERS)
    elif kind == 3:
        array = array * source.PickValueInList(NUMBERS)
    elif kind == 4:
        array = array.astype(source.PickValueInList(TYPES))
    else:
        array = source.PickValueInList([array.T, array[:1], array[::-1], array[..., 1:]])
    np.save(stream := BytesIO(), array)
    return stream.getvalue()


def edited_bytes(content, source):
    at, piece = source.ConsumeIntInRange(0, len(content)), source.ConsumeBytes(2)
    return content[:at] + piece + content[at + len(piece) :]


def edited_file(members, source):
    members = dict(members)
    for _ in range(source.ConsumeIntInRange(1, 3)):
        edit = source.PickValueInList([edited_header, edited_array] * 4 + [edited_bytes])
        name = "header.json" if edit is edited_header else source.PickValueInList(list(members))
        members[name] = edit(members[name], source)
    with ZipFile(stream := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    is_spoiled = source.ConsumeIntInRange(0, 19) == 19
    return edited_bytes(stream.getvalue(), source) if is_spoiled else stream.getvalue()


def check(data):
    source = atheris.FuzzedDataProvider(data)
    members, rows = source.PickValueInList(MODELS)
    try:
        content = edited_file(members, source)
    except Exception:
        return  # The edit does not fit that member.
    Path("model.npz").write_bytes(content)
    model = None
    with refusal_allowed():
        model = load("model.npz")
    methods = ["predict", "predict_proba", "transform", "suggest", "get_feature_names_out"]
    for name in (name for name in methods if hasattr(model, name)):
        # Valid but absurd numbers may overflow, and the rows may no longer fit.
        # Loading scores one row, so a fault in state that it does not read shows only here.
        try:
            with np.errstate(all="ignore"):
                result = getattr(model, name)(*([rows] if name in methods[:3] else []))
        except (ValueError, IndexError):
            continue
        if name == "predict_proba":
            assert result.shape == (len(rows), len(model.classes_))
            assert np.allclose(result.sum(axis=1), 1), type(model)


if __name__ == "__main__":
    run(check)
