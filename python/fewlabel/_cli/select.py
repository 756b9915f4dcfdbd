"""``fewlabel select``."""

import sys
from argparse import Namespace

from fewlabel._auto.selector import StableSelector
from fewlabel._base.validation import check_count
from fewlabel._cli.messages import emit, say, with_overruling
from fewlabel._cli.reading import read_covariates, read_input
from fewlabel._io.output import BYTE_ORDER_MARK, csv_text
from fewlabel._results.rankings import features_sheet, ranking_of


def run(options: Namespace) -> None:
    if options.k is not None:
        check_count("-k", options.k)
    table, preprocessor = read_input(options, stays_on_disk=True), options.preprocess or "auto"
    selector = StableSelector(options.k, preprocessor=preprocessor, verbose=sys.stderr.isatty())
    covariates = read_covariates(options, table)
    selector.fit(table.X, table.y, groups=table.groups, batch=table.batch, covariates=covariates)
    ranking = ranking_of(selector)
    say(with_overruling(selector.preprocessing_))
    if len(ranking.features) < (options.k or 0):
        say(f"Only {len(ranking.features):,} features vary, so all of them are listed.")
    elif ranking.stability is None:
        say("The labels are too few to tell how steady this list is.")
    elif ranking.beats_guessing:
        say(f"Stability {ranking.stability:.2f}: 1 if every resample gave one list, 0 if random.")
    if not ranking.beats_guessing:
        say("Do not rely on this list: the labels that it explains may be no better than guessing.")
    sheet = features_sheet(ranking.features, ranking.measure)
    emit(BYTE_ORDER_MARK * options.excel + csv_text(*sheet))
