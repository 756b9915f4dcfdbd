"""Takes the labels from a second file. A sample sheet may also give batches and subjects."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fewlabel._base.wording import listed
from fewlabel._io.readers.cells import looks_numeric, tidied
from fewlabel._io.readers.formats import read_source
from fewlabel._io.readers.genepattern import read_cls
from fewlabel._io.readers.groupings import WORDS, check_role
from fewlabel._io.readers.report_labels import is_from_report, read_report_labels
from fewlabel._io.readers.request import Request, extension
from fewlabel._io.readers.source import Column, LabelCells, LabelFile, Source, numbered
from fewlabel._io.readers.suspects import warn

# Tools that count reads name each sample by its file.
_ALIGNMENT = re.compile(r"(?:.*/)?(.+?)(?:[._]?Aligned\..*|[._]sorted)?\.(?:bam|sam|cram)")


def label_path(request: Request) -> Path | None:
    """Return the file that was named, or else the CLS file beside a GCT file."""
    if request.target is None and request.wants_own_labels and extension(request.path) == ".gct":
        packed = request.path.suffix.lower() == ".gz"
        beside = (request.path.with_suffix("") if packed else request.path).with_suffix(".cls")
        return beside if beside.exists() else None
    return request.labels


def with_sheet_columns(request: Request) -> Request:
    """With features in rows, the sample sheet tells a sample named GC from a note on the genes."""
    if request.features_in_rows and (path := request.labels) and path.is_file():
        with suppress(ValueError):  # Reading the labels will name any real fault.
            sheet = read_source(replace(_own(path, request), header=request.target is not None))
            columns = zip(*sheet.cells(sheet.used_columns()), strict=True)
            return replace(request, sheet_columns=[set(map(tidied, cells)) for cells in columns])
    return request


def read_label_file(path: Path, ids: list[str] | None, table: Source) -> LabelFile:
    request = table.request
    if extension(path) == ".cls":
        return LabelFile(read_cls(path, len(table), request))
    has_ids, ids = ids is not None, ids or numbered(len(table))
    keys = list(map(tidied, ids))
    stems = [match[1] if (match := _ALIGNMENT.fullmatch(key)) else key for key in keys]
    stems = stems if len(set(stems)) == len(set(keys)) else keys
    known = {*keys, *stems} - {""}
    sheet = _read_pairs(path, known, request)
    if is_from_report(sheet):
        return read_report_labels(sheet, ids, request)
    if not has_ids:
        raise ValueError(
            f"The labels in {path} are matched by id. Name the id column with `id_column`, or "
            "give a CLS file, which is matched by order."
        )
    if (name := request.id_column) and not (table.has(name) or sheet.find(name)):
        raise ValueError(f"No column of {request.path} or {path} is named {name!r}.")
    groupings = {
        role: sheet.locate(role.name)
        for role in request.groupings
        if not sheet.is_numbered and sheet.find(role.name)
    }
    id_column, target = _roles(sheet, request, known, {each.at for each in groupings.values()})
    names = list(map(tidied, id_column.read().cells))
    rows = {name: row for row, name in reversed(list(enumerate(names)))}
    _check_ids(list(dict.fromkeys(names)), known, ids, path, request)
    found = [
        rows.get(key, rows.get(stem)) if key else None
        for key, stem in zip(keys, stems, strict=True)
    ]

    def matched(column: Column, plural: str, mend: str = "Keep one") -> list[str]:
        given = column.read()
        for row, name in enumerate(names):
            if name and tidied(given.cells[rows[name]]) != tidied(given.cells[row]):
                raise ValueError(
                    f"{path} gives the id {name!r} two {plural}, on {given.place(rows[name])} and "
                    f"{given.place(row)}. {mend}."
                )
        return ["" if row is None else given.cells[row] for row in found]

    labels = LabelCells(
        matched(target, "labels", "Keep one, or list both as candidates in one cell"),
        lambda row: f"{sheet.place(found[row] or 0, target.at)} of {path}",
        name=None if sheet.is_numbered else target.name,
    )
    cells = {}
    for role, column in groupings.items():
        if not table.has(role.name):
            check_role(role.argument, column, target, id_column)
            cells[role] = LabelCells(
                matched(column, WORDS[role.argument][1]),
                lambda row: f"the row of {path} for the id {ids[row]!r}",
            )
    return LabelFile(labels, cells)


def _check_ids(
    names: list[str], known: set[str], ids: list[str], path: Path, request: Request
) -> None:
    strangers = [name for name in names if name not in known]
    if len(strangers) == len(names):
        raise ValueError(
            f"No id in {path} ({listed(strangers, 3)}) is in {request.path} ({listed(ids, 3)}). "
            "Write them alike, with any leading zeros, or name their column with `id_column`."
        )
    if "0" in strangers and ids == numbered(len(ids)) and ids[-1] not in names:
        raise ValueError(f"{path} counts rows from 0, but {request.path} from 1. Add 1 to each id.")
    if strangers:
        warn(
            f"{len(strangers):,} of the ids in {path} are not in {request.path}, so their labels "
            f"are not used: {listed(strangers)}. Check their case and leading zeros."
        )


def _own(path: Path, request: Request) -> Request:
    return Request(
        path, request.target, request.id_column, encoding=request.encoding, is_for_labels=True
    )


def _read_pairs(path: Path, known: set[str], request: Request) -> Source:
    """Read the file with a header, unless its first row begins with a known id."""
    own = _own(path, request)
    if request.target is None:
        with suppress(ValueError):  # Reading with a header will name any real fault.
            source = read_source(replace(own, header=False))
            if tidied(source.texts(0)[0]) in known:
                return source
    return read_source(own)


def _roles(
    sheet: Source, request: Request, known: set[str], grouping: set[int]
) -> tuple[Column, Column]:
    """Return the columns of the ids and of the labels."""
    target_at = None if request.target is None else sheet.column(request.target)
    by_name = request.header and not sheet.is_numbered
    named = sheet.find(request.id_column)[:1] if request.id_column and by_name else []
    others = [at for at in sheet.used_columns() if at != target_at]
    if len(sheet.used_columns()) > 2:
        others.sort(key=grouping.__contains__)
    if not (choices := [at for at in named if at != target_at] or others):
        raise _lacks_roles(sheet)
    id_at = choices[0]
    if known.isdisjoint(map(tidied, sheet.texts(id_at))):
        # A later column may hold the ids. Numbers could match by chance.
        words = {name for name in known if not looks_numeric(name)}
        id_at = max(choices, key=lambda at: len(words.intersection(map(tidied, sheet.texts(at)))))
    if target_at is None:
        rest = [at for at in others if at != id_at]
        if len(rest := [at for at in rest if at not in grouping] or rest) != 1:
            raise _lacks_roles(sheet)
        target_at = rest[0]
    return Column(sheet, id_at), Column(sheet, target_at)


def _lacks_roles(sheet: Source) -> ValueError:
    return ValueError(
        f"{sheet.request.path} needs a column of ids and one of labels. It has "
        f"{listed(sheet.header, 12)}: name the labels with `target`."
    )
