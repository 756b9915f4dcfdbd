"""``fewlabel select``."""

from argparse import Namespace

from fewlabel._base.validation import check_count
from fewlabel._cli.messages import emit, say
from fewlabel._cli.rankings import stable_ranking
from fewlabel._cli.reading import read_input
from fewlabel._io.output import csv_text


def run(options: Namespace) -> None:
    if options.k is not None:
        check_count("-k", options.k)
    ranking = stable_ranking(read_input(options), options.k)
    if len(ranking.features) < (options.k or 0):
        say(f"Only {len(ranking.features):,} features vary, so all of them are listed.")
    elif ranking.stability is None:
        say("The labels are too few to tell how steady this list is.")
    else:
        say(f"Stability {ranking.stability:.2f}: 1 if every resample gave one list, 0 if random.")
    emit(csv_text(["feature", ranking.measure], ranking.features))
