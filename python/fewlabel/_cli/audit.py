"""``fewlabel audit``."""

from argparse import Namespace

from fewlabel._base.validation import check_count
from fewlabel._base.wording import counted
from fewlabel._cli.messages import emit, say
from fewlabel._cli.results import read_results
from fewlabel._io.output import csv_text

ROW, CHECKED = "row", "checked"


def run(options: Namespace) -> None:
    check_count("-n", options.n)
    model, ids = read_results(options.results)
    rows = model.audit(options.n, max_error=options.max_error)
    # The model's own label is left out, so that it cannot sway the check.
    emit(csv_text([ROW, "id", CHECKED], [(row + 1, ids[row], "") for row in rows], options.excel))
    same = "" if options.max_error is None else f" --max-error {options.max_error:g}"
    say(
        f"Write the true class of {counted(len(rows), 'row')} under '{CHECKED}', and run "
        f"'fewlabel confirm RESULTS FILE{same}'."
    )
