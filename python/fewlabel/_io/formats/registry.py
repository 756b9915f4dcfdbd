"""The formats that are read, and what to do about those that are not."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fewlabel._base.messages import Message, refusal
from fewlabel._io.formats import (
    arrow,
    biom,
    cell_ranger,
    delimited,
    fcs,
    genepattern,
    geo,
    h5ad,
    libsvm,
    matlab,
    matrix_market,
    npz,
    weka,
    workbook,
)
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request, extension


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[InputFile, Request], Source]
    extensions: str = ""
    takes: str = "features_in_rows"  # Of the options that only some formats have.
    matches: Callable[[InputFile], bool] | None = None  # Asked, in order, if no extension fits.


_CELLS = "features_in_rows decimal"
_NAMELESS = "features_in_rows no_header"
FORMATS = [
    Format("a workbook", workbook.read, ".xlsx .xlsm .xls .ods", f"{_CELLS} no_header sheet"),
    Format("a Parquet or Feather file", arrow.read, ".parquet .pq .feather .arrow .ipc", _CELLS),
    Format("an AnnData", h5ad.read, ".h5ad .zarr", "features_in_rows layer"),
    Format("a 10x file", cell_ranger.read, ".h5"),
    Format("a BIOM table", biom.read, ".biom"),
    Format("an FCS file", fcs.read, ".fcs", ""),
    Format("a MATLAB file", matlab.read, ".mat", _NAMELESS),
    Format("a NumPy archive", npz.read, ".npz", _NAMELESS),
    Format("a GCT file", genepattern.read, ".gct", f"{_CELLS} encoding"),
    Format("an ARFF file", weka.read, ".arff", "decimal encoding"),
    Format("a matrix", matrix_market.read, ".mtx", f"{_NAMELESS} encoding", matrix_market.matches),
    Format("a GEO series matrix", geo.read, "", f"{_CELLS} encoding", geo.matches),
    Format(
        "in libsvm's format",
        libsvm.read,
        ".libsvm .svm .svmlight",
        "no_header encoding",
        libsvm.matches,
    ),
    Format("a table of text", delimited.read, "", f"{_CELLS} no_header encoding", lambda _: True),
]
_NOT_READ = {
    ".rds .rda .rdata .qs": "R's own format. In R, write the table with write.csv",
    ".h5seurat": "a Seurat object. In R, convert it to .h5ad",
    ".h5mu": "a MuData of several tables. Write one to .h5ad, as in mdata['rna'].write(...)",
    ".loom": "a Loom file. Read it with anndata, and write it as .h5ad",
    ".qza .qzv": "an archive of QIIME 2. Run qiime tools export, and name the .biom file",
    ".zip .tar .tgz .7z .rar .bz2 .xz .zst": "a packed file. Unpack it, and name the table inside",
    ".sav .dta .sas7bdat .xpt .xlsb .numbers .json": "another program's format. Export it as CSV",
    ".adat": "SomaScan's own format. Read it with SomaDataIO, and write the table as CSV",
    ".npy .pkl .pickle": "a file of Python objects. Save the table as CSV, Parquet or .npz",
}


def read_source(request: Request) -> Source:
    file = InputFile(request.path, request.encoding)
    chosen = _by_extension(request.path) or _by_content(file)
    stated = {
        "features_in_rows": request.features_in_rows,
        "no_header": not request.header,
        "sheet": request.sheet and not (request.labels and takes(request.labels, "sheet")),
        "layer": request.layer,
        "decimal": request.decimal,
        "encoding": request.encoding and not _has_text_beside(request),
    }
    for option, value in stated.items():
        if value and option not in chosen.takes.split():
            spelt = Message.of_option(option)
            raise refusal("{} is {}, which takes no {}. Omit it.", file.path, chosen.name, spelt)
    return chosen.read(file, request)


def takes(path: Path, option: str) -> bool:
    return option in (_by_extension(path) or FORMATS[-1]).takes.split()


def _by_extension(path: Path) -> Format | None:
    return next((each for each in FORMATS if extension(path) in each.extensions.split()), None)


def _by_content(file: InputFile) -> Format:
    path, kind = file.path, extension(file.path)
    if kind == ".cls":
        raise refusal("{} holds only labels. Name the table, and pass this to {labels}.", path)
    for extensions, advice in _NOT_READ.items():
        if kind in extensions.split() and not path.is_dir():
            raise ValueError(f"{path} is not read, since it is {advice}.")
    return next(each for each in FORMATS if each.matches and each.matches(file))


def _has_text_beside(request: Request) -> bool:
    """One encoding serves all files of a command."""
    others = filter(None, (request.labels, request.markers, request.hierarchy))
    return request.is_for_labels or any(takes(path, "encoding") for path in others)
