"""Takes the labels from a second file."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fewlabel._base.wording import listed
from fewlabel._io.readers.batches import check_role
from fewlabel._io.readers.cells import tidied
from fewlabel._io.readers.formats import read_source
from fewlabel._io.readers.genepattern import read_cls
from fewlabel._io.readers.request import Request, extension
from fewlabel._io.readers.source import LabelCells, Source
from fewlabel._io.readers.suspects import warn


def label_path(request: Request) -> Path | None:
    """Return the file that was named, or else the CLS file beside a GCT file."""
    if request.target is None and request.wants_own_labels and extension(request.path) == ".gct":
        packed = request.path.suffix.lower() == ".gz"
        beside = (request.path.with_suffix("") if packed else request.path).with_suffix(".cls")
        return beside if beside.exists() else None
    return request.labels


def read_label_file(
    path: Path, ids: list[str] | None, n_rows: int, request: Request
) -> tuple[LabelCells, LabelCells | None]:
    """Return the labels, and the batches if the file has the column that was named for them."""
    if extension(path) == ".cls":
        return read_cls(path, n_rows, request), None
    if ids is None:
        raise ValueError(
            f"The labels in {path} are matched by id. Name the id column with `id_column`, or "
            "give a CLS file, which is matched by order."
        )
    keys = list(map(tidied, ids))
    known = set(keys) - {""}
    source = _read_pairs(path, known, request)
    wanted = None if source.is_numbered else request.batch
    batch_at = source.column(wanted) if wanted and source.find(wanted) else None
    id_at, target_at = _roles(source, request, path, batch_at)
    rows: dict[str, int] = {}
    names, cells = list(map(tidied, source.texts(id_at))), source.texts(target_at)
    for row, name in enumerate(names):
        if tidied(cells[first := rows.setdefault(name, row)]) != tidied(cells[row]):
            raise ValueError(
                f"{path} gives the id {name!r} two labels, on {source.place(first, id_at)} and "
                f"{source.place(row, id_at)}. Keep one, or list both as candidates in one cell."
            )
    strangers = [name for name in rows if name not in known]
    if len(strangers) == len(rows):
        raise ValueError(
            f"No id in {path} ({listed(strangers, 3)}) is in {request.path} ({listed(ids, 3)}). "
            "Write them alike, with any leading zeros, or name their column with `id_column`."
        )
    if strangers:
        warn(
            f"{len(strangers):,} of the ids in {path} are not in {request.path}, so their labels "
            f"are not used: {listed(strangers)}. Check their case and leading zeros."
        )
    matched = [cells[rows[key]] if key and key in rows else "" for key in keys]
    labels = LabelCells(
        matched,
        lambda row: f"{source.place(rows[keys[row]], target_at)} of {path}",
        name=None if source.is_numbered else source.header[target_at],
    )
    if batch_at is None:
        return labels, None
    batches = source.texts(check_role(source, batch_at, target_at, id_at))
    batch_of: dict[str, str] = {}
    for row, (name, batch) in enumerate(zip(names, batches, strict=True)):
        if name and batch_of.setdefault(name, batch) != batch:
            raise ValueError(
                f"{path} gives the id {name!r} a second batch on {source.place(row, batch_at)}. "
                "Keep one."
            )
    matched = [batch_of.get(key, "") for key in keys]
    return labels, LabelCells(matched, lambda row: f"the row of {path} for the id {ids[row]!r}")


def _read_pairs(path: Path, known: set[str], request: Request) -> Source:
    """Read the file with a header, unless its first row begins with a known id."""
    own = Request(
        path, request.target, request.id_column, encoding=request.encoding, is_for_labels=True
    )
    if request.target is None:
        with suppress(ValueError):  # Reading with a header will name any real fault.
            source = read_source(replace(own, header=False))
            if tidied(source.texts(0)[0]) in known:
                return source
    return read_source(own)


def _roles(source: Source, request: Request, path: Path, batch_at: int | None) -> tuple[int, int]:
    """Return the columns of the ids and of the labels."""
    columns = source.used_columns()
    target_at = None if request.target is None else source.column(request.target)
    if len(columns) > 2:
        columns = [at for at in columns if at != batch_at]
    if len(columns) < 2 or (request.target is None and len(columns) > 2):
        raise ValueError(
            f"{path} needs a column of ids and one of labels. It has {listed(source.header)}: "
            "name the labels with `target`."
        )
    by_name = request.header and not source.is_numbered
    named = source.find(request.id_column)[:1] if request.id_column and by_name else []
    id_at = next(at for at in (*named, *columns) if at != target_at)
    return id_at, next(at for at in columns if at != id_at) if target_at is None else target_at
