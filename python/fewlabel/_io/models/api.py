"""``save`` and ``load``."""

import os
from pathlib import Path
from typing import Any

from sklearn.exceptions import NotFittedError

from fewlabel._base.versions import FORMAT_VERSION
from fewlabel._io.errors import reported_as_damage
from fewlabel._io.models import container, format1_files
from fewlabel._io.models.document import decode, encode
from fewlabel._io.models.objects import is_fitted
from fewlabel._io.models.registry import kind_of
from fewlabel._io.output import replace_files


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model or a loop to a file that holds no code, and that later releases open.

    Most models hold training rows, so guard the file as you guard the table.

    Parameters
    ----------
    model : estimator or LabellingLoop
        Any of fewlabel's estimators, baselines included, or a pipeline of them. It may hold
        common ones of scikit-learn's. Of a search, save the ``best_estimator_``. A loop's
        file holds its whole table.
    path : str or path
        The file's whole name; ``.npz`` is usual, but is not added. An earlier file of that name
        stays whole until the new one is complete.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import fewlabel as fl
    >>> model = fl.PartialLabelKNN(1).fit([[0.0], [0.1], [1.0]], ["a", None, "b"])
    >>> with TemporaryDirectory() as folder:
    ...     fl.save(model, f"{folder}/model.npz")
    ...     fl.load(f"{folder}/model.npz").predict([[0.9]]).tolist()
    ['b']
    """
    content = model_bytes(model)
    path = Path(path)
    _refuse_all_but_files(path)
    replace_files(path.parent, {path.name: content})


def model_bytes(model: Any) -> bytes:
    """Return the whole file that ``save`` writes."""
    name = type(model).__name__
    if hasattr(model, "best_params_"):
        raise ValueError(f"A {name} cannot be saved whole. Save its best_estimator_.")
    if kind_of(type(model)) and not is_fitted(model):
        raise NotFittedError(f"This {name} is not fitted, so there is nothing to save. Call fit.")
    try:
        document, arrays = encode(model)
        _fitted(decode(document, arrays, FORMAT_VERSION))  # Write nothing that load would refuse.
        return container.pack(document, arrays)
    except ValueError as error:
        raise ValueError(
            f"This {name} cannot be saved whole: {str(error).rstrip('.')}. Replace or remove that "
            "part, and fit again. The manual's page on saved models lists what a file can hold."
        ) from None


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that :func:`save` or ``fewlabel label`` wrote, in this release or before.

    No code in the file can run, and the model is checked before it is returned.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    estimator or LabellingLoop
        The fitted model, or the loop where it stopped.

    Raises
    ------
    ValueError
        If the file is cut short, damaged, not a model, or in a newer format.
    """
    path = Path(path)
    _refuse_all_but_files(path)
    header, arrays = container.unpack(path)
    with reported_as_damage(path, container.KIND):
        if header.version == 1:
            model = format1_files.decode(header.model, arrays)
        else:
            model = decode(header.model, arrays, header.version)
        # By way of today's format, so that what a migration made is checked too.
        is_old = header.version < FORMAT_VERSION
        return _fitted(decode(*encode(model), FORMAT_VERSION) if is_old else model)


def _fitted(model: Any) -> Any:
    if not is_fitted(model):
        raise ValueError("it holds no fitted model")
    return model


def _refuse_all_but_files(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a folder, pipe or device. Name a file.")
