import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import fewlabel as fl
from fewlabel._auto.internals import analyse
from fewlabel._report import embedding
from tables import cell_counts, clusters, few_of_each


def places_of(X, y, batch=None):
    analysis = analyse(fl.AutoClassifier(members=["logistic regression"]), X, y, batch=batch)
    return embedding.embed(analysis.prepared.space, np.arange(len(X)))


def told_by_neighbors(places, classes):
    return cross_val_score(KNeighborsClassifier(), places, classes).mean()


@pytest.mark.slow
@pytest.mark.parametrize("most_rows", [4000, 600])
def test_the_map_separates_what_two_principal_axes_do_not(most_rows, monkeypatch):
    monkeypatch.setattr(embedding, "_MOST_ROWS", most_rows)
    X, y = load_digits(return_X_y=True)
    assert told_by_neighbors(places_of(X, few_of_each(y, 3)), y) > 0.88
    assert told_by_neighbors(PCA(2).fit_transform(X), y) < 0.65


def test_batches_are_mixed_once_they_are_named():
    (counts, kinds), batch = cell_counts(300), np.arange(300) % 2
    effect = np.random.default_rng(1).lognormal(0, 1, (2, 300))
    X, y = np.random.default_rng(2).poisson(3 * counts * effect[batch]), few_of_each(kinds, 8)
    places = places_of(X, y, batch)
    assert told_by_neighbors(places, batch) < 0.8 < 0.9 < told_by_neighbors(places, kinds)


def test_labels_move_no_row():
    X, y = clusters()
    assert np.array_equal(places_of(X, few_of_each(y, 3)), places_of(X, y))


@pytest.mark.parametrize("n_rows", [4, 19, 20, 200])
@pytest.mark.parametrize("n_distinct", [2, 200])
def test_few_or_equal_rows_of_one_feature_get_places(n_rows, n_distinct):
    X = np.arange(n_rows)[:, None] % n_distinct
    places = places_of(X, np.arange(n_rows) % 2)
    assert (np.abs(places - 0.5) < 0.5 + 1e-9).all()
    assert np.ptp(places) == pytest.approx(1)
