"""What can be said for each chosen feature: its effect, its q-value, and what could replace it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.contrasts import Contrasts
from fewlabel._auto.select.tempered import Tempered, in_order
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Flags, Floats, Ints

EVIDENCE = ["effect", "effect_low", "effect_high", "q_value", "stand_ins"]
SIGNIFICANT = 0.1  # The q-value up to which texts call a marker confirmed.
_ALIKE, _MOST_STAND_INS = 0.7, 3


def describe_markers(
    analysis: Analysis,
    tempered: Tempered,
    names: Sequence[str],
    columns: Ints,
    codes: Ints,
    is_high: Flags,
) -> pd.DataFrame:
    """Take encoded columns, each with the class that it is said to mark."""
    encoding = analysis.prepared.preprocessing.encoding
    suffixes = np.array(encoding.suffixes, dtype=object)[columns]
    figures = np.full((4, len(columns)), np.nan)
    places = np.searchsorted(tempered.columns, columns).clip(max=len(tempered.columns) - 1)
    varies = tempered.columns[places] == columns
    # A covariate cannot be allowed for in its own test.
    is_covariate = np.isin(columns, covariates := analysis.prepared.space.covariates)
    for is_adjusted, own in (True, varies & ~is_covariate), (False, varies & is_covariate):
        if own.any() and (contrasts := Contrasts.of(analysis, is_adjusted)):
            asked = places[own], codes[own], is_high[own]
            figures[:, own] = _figures(analysis, tempered, contrasts, *asked)
    stand_ins = np.full(len(columns), "", dtype=object)
    if varies.any():
        stand_ins[varies] = _stand_ins(tempered, places[varies], names, covariates)
    return pd.DataFrame(
        {
            "class": analysis.labels.classes[codes],
            "direction": np.where(is_high, "high", "low").astype(object) + suffixes,
            **dict(zip(EVIDENCE, [*figures, stand_ins], strict=True)),
        }
    )


def _figures(
    analysis: Analysis,
    tempered: Tempered,
    contrasts: Contrasts,
    places: Ints,
    codes: Ints,
    is_high: Flags,
) -> Floats:
    space = analysis.prepared.space
    effects = contrasts.effects(in_order(space.landmark_values, tempered.columns[places]), codes)
    links, q_values = (
        one[codes, places] for one in contrasts.tests(tempered.table.values, space.seed)
    )
    # The direction comes from all rows. Labels that show the opposite must not confirm it.
    q_values = np.where((links > 0) == is_high, q_values, 1)
    return np.r_[effects, [np.where((links == 0) & np.isnan(effects[0]), np.nan, q_values)]]


def _stand_ins(
    tempered: Tempered, places: Ints, names: Sequence[str], covariates: Ints
) -> list[str]:
    """The other columns are not centred within batches, which can only lower a correlation."""
    own = tempered.values(places)
    lengths = np.sqrt(len(own) * squared_lengths(own.T)).clip(1e-300)
    likeness = tempered.table.transposed_times(own / lengths)
    likeness[np.isin(tempered.sources, tempered.sources[places])] = 0
    likeness[np.isin(tempered.columns, covariates)] = 0
    texts = []
    for column in likeness.T:
        alike = np.flatnonzero(column >= _ALIKE)
        sources = dict.fromkeys(tempered.sources[alike[np.argsort(-column[alike], kind="stable")]])
        texts.append(", ".join(str(names[at]) for at in list(sources)[:_MOST_STAND_INS]))
    return texts
