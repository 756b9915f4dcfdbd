"""``fewlabel confirm``."""

import warnings
from argparse import Namespace
from dataclasses import replace

from fewlabel._cli.audit import CHECKED, ROW
from fewlabel._cli.messages import emit
from fewlabel._cli.results import read_results
from fewlabel._io.formats.registry import read_source
from fewlabel._io.request import Request
from fewlabel._io.table.labels import read_labels


def run(options: Namespace) -> None:
    model, ids = read_results(options.results)
    request = Request(options.file, CHECKED, ROW, encoding=options.encoding, is_for_labels=True)
    sheet = read_source(request)
    numbers, checked = sheet.locate(ROW).read(), sheet.locate(CHECKED).read()
    with warnings.catch_warnings(action="ignore"):  # They are meant for labels to learn from.
        classes = map(str, model.classes_)
        labels = read_labels(replace(checked, are_categories=True), request, classes)
    for at, number in enumerate(numbers.cells):
        if not (number.isdecimal() and 1 <= int(number) <= len(ids)):
            raise ValueError(
                f"Column '{ROW}' holds {number!r} on {numbers.place(at)}. Leave that column as "
                "'fewlabel audit' wrote it."
            )
    rows = [int(number) - 1 for number in numbers.cells]
    found = model.confirm(rows, labels, max_error=options.max_error)
    emit(f"{found}\n\n{found.by_class().to_string(float_format='{:.0%}'.format, na_rep='')}\n")
