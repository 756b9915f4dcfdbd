"""``fewlabel confirm``."""

import warnings
from argparse import Namespace

from fewlabel._cli.audit import CHECKED, ROW
from fewlabel._cli.messages import emit
from fewlabel._cli.reading import mends_as_flags
from fewlabel._cli.results import read_results
from fewlabel._io.readers.formats import read_source
from fewlabel._io.readers.labels import read_labels
from fewlabel._io.readers.request import Request


def run(options: Namespace) -> None:
    model, ids = read_results(options.results)
    request = Request(options.file, CHECKED, ROW, encoding=options.encoding, is_for_labels=True)
    with mends_as_flags():
        sheet = read_source(request)
        numbers, checked = sheet.locate(ROW).read(), sheet.locate(CHECKED).read()
        with warnings.catch_warnings(action="ignore"):  # They are meant for labels to learn from.
            labels = read_labels(checked, request)
    for at, number in enumerate(numbers.cells):
        if not (number.isdecimal() and 1 <= int(number) <= len(ids)):
            raise ValueError(
                f"Column '{ROW}' holds {number!r} on {numbers.place(at)}. Leave that column as "
                "'fewlabel audit' wrote it."
            )
    rows = [int(number) - 1 for number in numbers.cells]
    found = model.confirm(rows, labels, max_error=options.max_error)
    emit(f"{found}\n\n{found.by_class().to_string(float_format='{:.0%}'.format, na_rep='')}\n")
