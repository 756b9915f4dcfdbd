"""Takes the labels from a second file. A sample sheet may also give batches and subjects."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fewlabel._base.messages import refusal
from fewlabel._base.wording import listed
from fewlabel._io.cells import looks_numeric, numbered, spelling_of, tidied
from fewlabel._io.errors import warn
from fewlabel._io.formats.genepattern import read_cls
from fewlabel._io.formats.registry import read_source, takes
from fewlabel._io.headings import heads_samples
from fewlabel._io.raw.source import Column, LabelCells, Source
from fewlabel._io.request import Request, extension
from fewlabel._io.table.groupings import WORDS, check_role
from fewlabel._io.table.measures import sample_name
from fewlabel._io.table.report_labels import LabelFile, is_from_report, read_report_labels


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
            sheet = _read_sheet(path, request, known=None)
            columns = (set(Column(sheet, at).read().cells) for at in sheet.used_columns())
            return replace(request, sheet_columns=list(columns))
    return request


def read_label_file(
    path: Path, ids: list[str] | None, table: Source, subjects: LabelCells | None
) -> LabelFile:
    request = table.request
    if extension(path) == ".cls":
        return LabelFile(read_cls(path, len(table), request))
    has_ids, ids = ids is not None or table.is_assay, ids or numbered(len(table))
    stems = ids if table.is_assay else list(map(sample_name, ids))
    stems = stems if len(set(stems)) == len(set(ids)) else ids
    known = set(map(tidied, {*ids, *stems})) - {""}
    sheet = _read_sheet(path, request, known)
    if is_from_report(sheet):
        return read_report_labels(sheet, ids, request)
    groupings = {
        role: sheet.locate(role.name)
        for role in request.groupings
        if not sheet.is_numbered and sheet.find(role.name)
    }
    id_column, target = _roles(sheet, request, known, {each.at for each in groupings.values()})
    names = id_column.read().cells
    if not has_ids or known.isdisjoint(map(tidied, names)):
        raise _no_ids_match(sheet, names, table, ids if has_ids else None)
    if (name := request.id_column) and not (table.has(name) or sheet.find(name)):
        raise ValueError(f"No column of {request.path} or {path} is named {name!r}.")
    spelt = spelling_of([*names, *ids])
    names, keys = list(map(spelt, names)), list(map(spelt, ids))
    lines = {name: line for line, name in reversed(list(enumerate(names))) if name}
    found = [lines.get(key, lines.get(spelt(stem))) for key, stem in zip(keys, stems, strict=True)]
    _check_strangers(names, found, ids, path, request)
    if names == keys:  # It has the table's own rows, so even repeated ids are no puzzle.
        found, lines = list(range(len(ids))), {}

    def matched(column: Column, plural: str, mend: str = "Keep one") -> LabelCells:
        given = column.read()
        for line, name in enumerate(names):
            if (first := lines.get(name, line)) != line and (
                tidied(given.cells[first]) != tidied(given.cells[line])
            ):
                raise ValueError(
                    f"{path} gives the id {name!r} two {plural}, on {given.place(first)} and "
                    f"{given.place(line)}. {mend}."
                )
        return replace(given, cells=["" if line is None else given.cells[line] for line in found])

    labels = replace(
        matched(target, "labels", "Keep one, or list both as candidates in one cell"),
        place=lambda row: f"{sheet.place(found[row] or 0, target.at)} of {path}",
        name=None if sheet.is_numbered else target.name,
    )
    _refuse_shared_labels(labels, found, ids, subjects, request)
    cells = {}
    for role, column in groupings.items():
        if not table.has(role.name):
            check_role(role.argument, column, target, id_column)
            cells[role] = replace(
                matched(column, WORDS[role.argument][1]),
                place=lambda row: f"the row of {path} for the id {ids[row]!r}",
            )
    return LabelFile(labels, cells)


def _read_sheet(path: Path, request: Request, known: set[str] | None) -> Source:
    """Read it with a header, unless its first row holds a known id. None knows every name."""
    own = Request(path, request.target, request.id_column, is_for_labels=True)
    sheet = None if takes(request.path, "sheet") else request.sheet
    own = replace(own, encoding=request.encoding, sheet=sheet)
    if request.target is None:
        with suppress(ValueError):  # Reading with a header will name any real fault.
            bare = read_source(replace(own, header=False))
            first, *others = map(tidied, next(bare.cells(bare.used_columns())))
            # Numbers beyond the first cell could match an id by chance.
            names = {first, *(cell for cell in others if not looks_numeric(cell))}
            ids = {first} if known is None else known & names
            is_header = first == request.id_column or any(map(heads_samples, ids))
            # pandas heads unnamed columns with 0 and 1.
            is_header |= (first, others) == ("0", ["1"]) and bare.texts(0).count("0") > 1
            if ids and not is_header:
                return bare
    return read_source(own)


def _roles(
    sheet: Source, request: Request, known: set[str], grouping: set[int]
) -> tuple[Column, Column]:
    """Return the columns of the ids and of the labels."""
    target_at = None if request.target is None else sheet.column(request.target)
    by_name = request.header and not sheet.is_numbered
    named = sheet.find(request.id_column)[:1] if request.id_column and by_name else []
    others = [at for at in sheet.used_columns() if at != target_at]
    if len(others) > 1 + (target_at is None) and _only_counts(sheet, others[0], others[1:]):
        del others[0]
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


def _only_counts(sheet: Source, first: int, others: list[int]) -> bool:
    """R and pandas number the lines, before the real ids."""
    has_ids = any(sheet.header[at] and heads_samples(sheet.header[at]) for at in others)
    return has_ids and not sheet.header[first] and all(map(str.isdecimal, sheet.texts(first)))


def _lacks_roles(sheet: Source) -> ValueError:
    return refusal(
        "{} needs a column of ids and one of labels. It has {}: name the labels with {target}.",
        sheet.request.path,
        listed(sheet.header, 12),
    )


def _no_ids_match(
    sheet: Source, names: list[str], table: Source, ids: list[str] | None
) -> ValueError:
    path, across = sheet.request.path, {*table.header, *map(sample_name, table.header)}
    hits = (len(across.intersection(sheet.texts(at))) for at in sheet.used_columns())
    if not (table.rows_are or table.is_numbered) and max(hits) >= min(len(sheet), 2):
        return refusal(
            "The ids in {} are read as the features of {}, and not as its samples. {}",
            *(path, table.request.path, table.advice_to_turn()),
        )
    if ids is None:
        return refusal(
            "The labels in {} are matched by id. Name the id column with {id_column}, or give a "
            "CLS file, which is matched by order.",
            path,
        )
    return refusal(
        "No id in {} ({}) is in {} ({}). Write them alike, with any leading zeros, or name their "
        "column with {id_column}.",
        *(path, listed(names, 3), table.request.path, listed(ids, 3)),
    )


def _check_strangers(
    names: list[str], found: list[int | None], ids: list[str], path: Path, request: Request
) -> None:
    used = {names[line] for line in found if line is not None}
    strangers = [name for name in dict.fromkeys(names) if name not in used]
    if "0" in strangers and ids == numbered(len(ids)) and ids[-1] not in names:
        raise ValueError(f"{path} counts rows from 0, but {request.path} from 1. Add 1 to each id.")
    if strangers:
        warn(
            f"{len(strangers):,} of the ids in {path} are not in {request.path}, so their labels "
            f"are not used: {listed(strangers)}. Check their case and leading zeros."
        )


def _refuse_shared_labels(
    labels: LabelCells,
    found: list[int | None],
    ids: list[str],
    subjects: LabelCells | None,
    request: Request,
) -> None:
    """One line may label several rows only if they are one subject's."""
    owners = defaultdict(set)
    for row, line in enumerate(found):
        owners[line].add(row if subjects is None else subjects.cells[row])
        if labels.cells[row] and len(owners[line]) > 1:
            raise refusal(
                "Several rows of {} have the id {!r}, so the label on {} could be for any of them. "
                "Make the ids unique, as by adding each row's library to its barcode. If they name "
                "subjects, also pass their column to {group}.",
                *(request.path, ids[row], labels.place(row)),
            )
