"""Reads a table of microbes in the BIOM format, through biom-format."""

from io import TextIOWrapper
from typing import Any

import pandas as pd

from fewlabel._io.errors import from_extra, reported_as_damage
from fewlabel._io.formats.hdf5 import checked
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request


def read(file: InputFile, request: Request) -> Source:
    biom = from_extra("biom", "biom", path := file.path)
    h5py = from_extra("h5py", "biom", path)
    content = file.content()
    with reported_as_damage(path, "a BIOM table", quiet="biom"):
        if content.getvalue().startswith(b"\x89HDF"):  # Version 2. The first was JSON.
            with h5py.File(content) as root:
                table = biom.Table.from_hdf5(checked(root, path))
        else:
            table = biom.parse_table(TextIOWrapper(content, "utf-8"))
    samples, taxa = (_notes(table, axis, request) for axis in ("sample", "observation"))
    if request.is_for_labels:
        return samples
    X = table.matrix_data.T
    return Matrix.of(X, request, samples, taxa, rows_are="samples", is_assay=True)


def _notes(table: Any, axis: str, request: Request) -> Frame:
    records = [dict(each) for each in table.metadata(axis=axis) or ()]
    return Frame.indexed(pd.DataFrame(records or None, table.ids(axis=axis), dtype=object), request)
