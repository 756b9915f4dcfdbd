"""Reads Parquet and Feather, through pyarrow."""

from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel._base.messages import refusal
from fewlabel._io import limits
from fewlabel._io.errors import from_extra, reported_as_damage
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request


def read(file: InputFile, request: Request) -> Source:
    pyarrow = from_extra("pyarrow", "parquet", path := file.path)
    content = file.content().getvalue()
    with reported_as_damage(path, "a Parquet or Feather 2 file", quiet="pyarrow|pandas"):
        load = _parquet if content.startswith(b"PAR1") else _feather
        table = load(pyarrow.py_buffer(content), path)
        table.validate(full=True)
        # Beside a null, a long id would be rounded to a float.
        values, levels = _with_index(table.to_pandas(integer_object_nulls=True))
    if values.empty:
        raise ValueError(f"{path} is empty.")
    frame = Frame.of(values, request)
    roles = {at for name in (request.target or "", *request.drop) for at in frame.find(name)}
    for field in table.schema if request.features is None else ():
        if pyarrow.types.is_nested(field.type) and roles.isdisjoint(frame.find(field.name)):
            raise refusal(
                "Column {!r} of {} holds lists or records. Give each of their parts a column, or "
                "pass it to {drop}.",
                field.name,
                path,
            )
        if pyarrow.types.is_boolean(field.type):  # As in a CSV file.
            frame.categorical.update(frame.find(field.name))
    if len(levels) == 1:
        frame.id_at = levels[0]
    elif levels:
        ids = pd.DataFrame({"": list(map("/".join, frame.cells(levels)))})
        frame.unused, frame.notes = set(levels), Frame.of(ids, request, id_at=0)
    return frame


def _with_index(values: pd.DataFrame) -> tuple[pd.DataFrame, range]:
    """Make the first columns of an index that pandas stored, and say which they are."""
    index, range_of_rows = values.index, pd.RangeIndex(len(values))
    if isinstance(index, pd.RangeIndex) and index.name is None and index.equals(range_of_rows):
        return values, range(0)
    names = ["" if name is None else name for name in index.names]
    values = values.drop(columns=names, errors="ignore").rename_axis(names)
    return values.reset_index(allow_duplicates=True), range(len(names))


def _parquet(content: Any, path: Path) -> Any:
    from pyarrow import compute, parquet

    plain = parquet.ParquetFile(content)
    sizes, schema = plain.metadata, plain.schema_arrow
    limits.check_shape(path, sizes.num_rows, sizes.num_columns)
    groups = list(map(sizes.row_group, range(sizes.num_row_groups)))
    limits.check_bytes(path, sum(group.total_byte_size for group in groups))
    lists = [at for at in range(sizes.num_columns) if sizes.schema.column(at).max_repetition_level]
    n_listed = sum(group.column(at).num_values for group in groups for at in lists)
    limits.check_shape(path, 0, 0, n_listed)
    # Many cells may point to one long text, so measure the texts before they are spelt out.
    texts = [field.name for field in schema if str(field.type).endswith(("string", "binary"))]
    coded = parquet.ParquetFile(content, metadata=sizes, read_dictionary=texts).read(texts)
    parts = (part for column in coded for part in column.chunks)
    lengths = (compute.binary_length(part.dictionary).take(part.indices) for part in parts)
    limits.check_bytes(path, sum(compute.sum(each).as_py() or 0 for each in lengths))
    return parquet.ParquetFile(content, metadata=sizes, page_checksum_verification=True).read()


def _feather(content: Any, path: Path) -> Any:
    from pyarrow import dataset

    fragment = dataset.IpcFileFormat().make_fragment(content)
    limits.check_shape(path, fragment.count_rows(), len(fragment.physical_schema))
    limits.check_bytes(path, (table := fragment.to_table()).get_total_buffer_size())
    return table
