"""The registry of readers."""

from collections.abc import Callable
from dataclasses import dataclass

from fewlabel._io.readers import (
    arrow,
    cell_ranger,
    delimited,
    excel,
    genepattern,
    geo,
    h5ad,
    libsvm,
    matlab,
    matrix_market,
    npz,
    old_excel,
    open_document,
    weka,
)
from fewlabel._io.readers.request import Request, extension
from fewlabel._io.readers.source import Source
from fewlabel._io.readers.streams import InputFile


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[InputFile, Request], Source]
    extensions: tuple[str, ...] = ()
    takes: tuple[str, ...] = ("features_in_rows",)  # Of the options that only some formats have.
    matches: Callable[[InputFile], bool] | None = None  # Asked, in order, if no extension fits.


_WORKBOOK = ("features_in_rows", "sheet")
FORMATS = [
    Format("Excel", excel.read, (".xlsx", ".xlsm"), _WORKBOOK),
    Format("Excel", old_excel.read, (".xls",), _WORKBOOK),
    Format("OpenDocument", open_document.read, (".ods",), _WORKBOOK),
    Format("Parquet", arrow.read, (".parquet", ".pq")),
    Format("Feather", arrow.read, (".feather", ".arrow", ".ipc")),
    Format("AnnData", h5ad.read, (".h5ad",), takes=("layer",)),
    Format("10x", cell_ranger.read, (".h5",)),
    Format("Matrix Market", matrix_market.read, (".mtx",), matches=lambda file: file.path.is_dir()),
    Format("MATLAB", matlab.read, (".mat",)),
    Format("NumPy", npz.read, (".npz",)),
    Format("GCT", genepattern.read, (".gct",)),
    Format("ARFF", weka.read, (".arff",), takes=()),
    Format("GEO series matrix", geo.read, matches=geo.matches),
    Format("libsvm", libsvm.read, (".libsvm", ".svm", ".svmlight"), (), libsvm.matches),
    Format("delimited text", delimited.read, matches=lambda _: True),
]
_FOREIGN = ".xlsb .numbers .zip .tar .bz2 .xz .loom .zarr .npy .pkl .rds .rdata .sav .json"


def read_source(request: Request) -> Source:
    path, kind = request.path, extension(request.path)
    file = InputFile(path, request.encoding)
    if (chosen := next((each for each in FORMATS if kind in each.extensions), None)) is None:
        if kind in _FOREIGN.split():
            raise ValueError(f"{path}: {kind} files are not read. Unpack it, or save it as CSV.")
        if kind == ".cls":
            raise ValueError(f"{path} holds only labels. Name the table; pass this to `labels`.")
        chosen = next(each for each in FORMATS if each.matches and each.matches(file))
    for option in (option for each in FORMATS for option in each.takes):
        if option not in chosen.takes and getattr(request, option):
            raise ValueError(f"{path} is in the {chosen.name} format. Omit `{option}`.")
    return chosen.read(file, request)
