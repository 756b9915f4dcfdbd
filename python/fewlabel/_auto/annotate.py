"""The default classifier in scanpy's manner: it reads an AnnData, and writes into it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._base.frames import is_anndata
from fewlabel._base.wording import listed

_PREFIX = "fewlabel_"
_OBS = "label", "confidence", "unsupported", "accepted", "doubt", "novelty", "new_group"
_SAFE = "safe_label"


def annotate(
    adata: Any,
    key: str | None = None,
    *,
    batch: str | list[str] | None = None,
    groups: str | None = None,
    targeted: str | None = None,
    hints: str | None = None,
    markers: Mapping[Any, Any] | None = None,
    hierarchy: Mapping[Any, Any] | None = None,
    covariates: list[str] | None = None,
    layer: str | None = None,
) -> AutoClassifier:
    """Label every cell of an AnnData from a few labels, from hints or from markers, in place.

    It writes ``fewlabel_label`` into ``obs``, and with the same prefix ``confidence``,
    ``unsupported``, ``accepted`` (at 5% error), ``doubt``, ``novelty``, ``new_group`` and, with a
    hierarchy, ``safe_label``. Each class's probability goes into
    ``obsm["fewlabel_probabilities"]``, the axes with batches aligned into ``obsm["X_fewlabel"]``,
    and the verdict, the findings and the order of those classes into ``uns["fewlabel"]``.

    Parameters
    ----------
    adata : AnnData
        Its values may be raw counts, and sparse. They are not changed.
    key : str, optional
        The column of ``obs`` with exact labels, ambiguous ones (``"a|b"``) and blanks (NaN).
        With ``hints`` or ``markers`` it may be left out.
    batch : str or list of str, optional
        The column of ``obs`` with each cell's batch, or several, such as donor and kit.
    groups : str, optional
        The column of ``obs`` with each cell's subject.
    targeted, hints : str, optional
        The columns of ``obs`` that hold what :meth:`AutoClassifier.fit` takes under these names.
    markers, covariates : optional
        As for that method, with genes named as in ``var_names``.
    hierarchy : dict, optional
        As for :class:`AutoClassifier`.
    layer : str, optional
        The layer to read in place of ``X``.

    Returns
    -------
    AutoClassifier
        The fitted model, for ``suggest``, ``predict`` or ``save``.

    Examples
    --------
    >>> from anndata import AnnData
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import annotate
    >>> adata = AnnData(load_iris().data)
    >>> adata.obs["kind"] = ["abc"[row // 50] if row % 10 == 0 else None for row in range(150)]
    >>> model = annotate(adata, "kind")
    >>> adata.obs["fewlabel_label"].iloc[1]
    'a'
    """
    if not is_anndata(adata):
        raise TypeError(
            f"annotate takes an AnnData, not a {type(adata).__name__}. For other tables, use "
            "AutoClassifier().fit(X, y)."
        )
    asked = {"key": key, "batch": batch, "groups": groups, "targeted": targeted, "hints": hints}
    needed = "key" if hints is None and markers is None else None
    given = {role: name for role, name in asked.items() if name is not None or role == needed}
    for role, names in given.items():
        for name in names if role == "batch" and isinstance(names, list) and names else [names]:
            _check_name(role, name, "a column of adata.obs", adata.obs.columns)
            if name in [_PREFIX + column for column in (*_OBS, _SAFE)]:
                raise ValueError(f"The results would replace {name!r}. Copy it to another column.")
    columns = {role: adata.obs[name] for role, name in given.items()}
    table = adata
    if layer is not None:
        _check_name("layer", layer, "one of adata.layers", adata.layers)
        table = type(adata)(adata.layers[layer], obs=adata.obs[[]], var=adata.var[[]])
    model = AutoClassifier(hierarchy=hierarchy)
    model.fit(table, columns.pop("key", None), markers=markers, covariates=covariates, **columns)

    results = model.results().assign(
        label=pd.Categorical(model.transduction_, _classes(model)),
        novelty=model.novelty_,
        new_group=model.new_groups_,
    )
    for column in _OBS:
        adata.obs[_PREFIX + column] = results[column].values
    if _SAFE in results:
        safe = results[_SAFE].where(results[_SAFE] != "").to_numpy(object)
        adata.obs[_PREFIX + _SAFE] = pd.Categorical(
            safe, pd.Index(sorted(set(results[_SAFE]) - {""}), dtype=object)
        )
    else:  # One from an earlier run would not match these labels.
        adata.obs.drop(columns=_PREFIX + _SAFE, errors="ignore", inplace=True)
    # No DataFrame, since a class such as "NK/T" cannot name a column in an .h5ad file.
    adata.obsm["fewlabel_probabilities"] = model.label_distributions_.copy()
    adata.obsm["X_fewlabel"] = model.embedding_.copy()
    adata.uns["fewlabel"] = {
        "params": given if layer is None else {**given, "layer": layer},
        "classes": _classes(model).to_numpy(copy=True),
        "verdict": str(model.assessment_),
        "accuracy": model.assessment_.accuracy,
        "interval": np.array(model.assessment_.interval),
        "preprocessing": model.preprocessing_,
        "findings": np.array(
            [one.describe(adata.obs_names) for one in model.findings_], dtype=object
        ),
    }
    return model


def _classes(model: AutoClassifier) -> pd.Index:
    # Not every release of anndata can write pandas' own type for text.
    return pd.Index(model.classes_, dtype=object if model.classes_.dtype.kind == "U" else None)


def _check_name(role: str, name: Any, place: str, names: Iterable[Any]) -> None:
    known = [each for each in names if isinstance(each, str)]
    if not (isinstance(name, str) and name in known):
        got = repr(name) if isinstance(name, str) else f"a {type(name).__name__}"
        raise ValueError(f"{role} must name {place} ({listed(known, 20) or 'none'}); got {got}.")
