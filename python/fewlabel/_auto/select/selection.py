"""Lists the features in many resamples, and keeps those that are listed most often."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.evidence import describe_markers
from fewlabel._auto.select.forward import forward_places
from fewlabel._auto.select.markers import marked_classes, with_every_class
from fewlabel._auto.select.resampling import Resampler
from fewlabel._base.stability import nogueira_stability
from fewlabel._base.threads import ONE_BLAS_THREAD, on_threads
from fewlabel._base.types import Floats, Ints
from fewlabel._base.workers import run_tasks

N_RESAMPLES = 50
_MOST_BY_DEFAULT = 30
_VALUES_FOR_THREADS = 100_000


@dataclass(frozen=True)
class Selection:
    columns: Ints  # Best first.
    frequencies: Floats  # Of every column.
    stability: float
    markers: pd.DataFrame


def select_features(
    analysis: Analysis,
    names: Sequence[str],
    n_features: int | None = None,
    n_resamples: int = N_RESAMPLES,
    verbose: bool = False,
) -> Selection:
    size = n_features or min(_MOST_BY_DEFAULT, -(-len(names) // 3))
    with ONE_BLAS_THREAD:
        resampler = Resampler(analysis)
        lists = _lists(analysis, resampler, size, n_resamples, verbose)
        links, columns = _links_of_features(resampler, len(names))
    places = np.zeros((n_resamples, len(names)))  # 1 is first and 0 is absent.
    for place, listed in zip(places, lists, strict=True):
        place[listed] = np.linspace(1, 0, len(listed), endpoint=False)
    frequencies = (places > 0).mean(axis=0)
    stability = nogueira_stability(places[:, np.unique(resampler.tempered.sources)] > 0)

    chosen = np.lexsort((-places.sum(axis=0), -frequencies))[: len(lists[0])]
    chosen = with_every_class(chosen, links)
    marked = marked_classes(links[:, chosen])
    asked = columns[chosen], marked, links[marked, chosen] > 0
    with ONE_BLAS_THREAD:
        markers = describe_markers(analysis, resampler.tempered, names, *asked)
    markers.insert(0, "feature", np.asarray(names)[chosen])
    markers.insert(1, "frequency", frequencies[chosen])
    stability = stability if analysis.verdict.assessment.beats_guessing else 0.0
    return Selection(chosen, frequencies, stability, markers)


def _lists(
    analysis: Analysis, resampler: Resampler, size: int, n_resamples: int, verbose: bool
) -> list[Ints]:
    space = analysis.prepared.space
    # In a small table the threads would only wait for each other.
    threads = space.threads if resampler.tempered.table.values.size > _VALUES_FOR_THREADS else 1
    random = np.random.RandomState(space.seed)
    drawn = [resampler.draw(random) for _ in range(n_resamples)]
    resamples = list(on_threads(resampler.labelled, drawn, threads))
    table, sources = resampler.tempered.table, resampler.tempered.sources
    search = partial(forward_places, table, sources=sources, n_features=size)
    lists = run_tasks(_list, search, resamples, "Choosing features", verbose, threads=threads)
    return [sources[places] for places in lists]


def _list(search: Callable[..., Ints], resample: tuple[Ints, Floats, Ints]) -> Ints:
    return search(*resample)


def _links_of_features(resampler: Resampler, n_features: int) -> tuple[Floats, Ints]:
    """Also return each feature's encoded column: of a categorical one, its clearest category."""
    links = resampler.links()
    clearest_last = np.argsort(links.max(axis=0), kind="stable")
    place_of = np.zeros(n_features, dtype=int)
    place_of[resampler.tempered.sources[clearest_last]] = clearest_last
    varies = np.isin(np.arange(n_features), resampler.tempered.sources)
    return links[:, place_of] * varies, resampler.tempered.columns[place_of]
