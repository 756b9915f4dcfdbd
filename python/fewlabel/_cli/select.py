"""``fewlabel select``."""

from argparse import Namespace

from sklearn.base import BaseEstimator

from fewlabel._base.labels import parse_labels
from fewlabel._base.validation import check_count
from fewlabel._cli.messages import emit, say, with_overruling
from fewlabel._cli.rankings import stable_ranking
from fewlabel._cli.reading import read_input
from fewlabel._io.readers.table import Table
from fewlabel._preprocessing.encoding import as_table
from fewlabel._preprocessing.stage import Preprocessing


def run(options: Namespace) -> None:
    if options.k is not None:
        check_count("-k", options.k)
    table, preprocessor = read_input(options), options.preprocess or "auto"
    say(with_overruling(_preprocessing(table, preprocessor)))
    ranking = stable_ranking(table, preprocessor, options.k)
    if len(ranking.features) < (options.k or 0):
        say(f"Only {len(ranking.features):,} features vary, so all of them are listed.")
    elif ranking.stability is None:
        say("The labels are too few to tell how steady this list is.")
    elif ranking.beats_guessing:
        say(f"Stability {ranking.stability:.2f}: 1 if every resample gave one list, 0 if random.")
    if not ranking.beats_guessing:
        say("Do not rely on this list: the labels that it explains may be no better than guessing.")
    emit(ranking.csv())


def _preprocessing(table: Table, preprocessor: str) -> str:
    values, blank = as_table(table.X, BaseEstimator(), reset=True), parse_labels(table.y).blank
    return str(Preprocessing.fit(values, preprocessor, blank, 1)[0])
