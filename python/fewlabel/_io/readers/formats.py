"""The registry of readers."""

from collections.abc import Callable
from dataclasses import dataclass

from fewlabel._io.readers import delimited, excel, genepattern, libsvm, matlab, npz, weka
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


FORMATS = [
    Format("Excel", excel.read, (".xlsx", ".xlsm"), takes=("features_in_rows", "sheet")),
    Format("MATLAB", matlab.read, (".mat",)),
    Format("NumPy", npz.read, (".npz",)),
    Format("GCT", genepattern.read, (".gct",)),
    Format("ARFF", weka.read, (".arff",), takes=()),
    Format("libsvm", libsvm.read, (".libsvm", ".svm", ".svmlight"), (), libsvm.matches),
    Format("delimited text", delimited.read, matches=lambda _: True),
]
_FOREIGN = ".xls .xlsb .ods .numbers .zip .bz2 .xz .parquet .h5 .h5ad .npy .pkl .rds .sav .json"


def read_source(request: Request) -> Source:
    path, kind = request.path, extension(request.path)
    file = InputFile(path, request.encoding)
    if (chosen := next((each for each in FORMATS if kind in each.extensions), None)) is None:
        if kind in _FOREIGN.split():
            raise ValueError(f"{path}: {kind} files are not read. Save the table as CSV or .xlsx.")
        if kind == ".cls":
            raise ValueError(f"{path} holds only labels. Name the table; pass this to `labels`.")
        chosen = next(each for each in FORMATS if each.matches and each.matches(file))
    for option in (option for each in FORMATS for option in each.takes):
        if option not in chosen.takes and getattr(request, option):
            raise ValueError(f"{path} is in the {chosen.name} format. Omit `{option}`.")
    return chosen.read(file, request)
