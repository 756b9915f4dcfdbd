"""``save`` and ``load``."""

import os
from pathlib import Path
from typing import Any

from sklearn.exceptions import NotFittedError

from fewlabel._io.models import container
from fewlabel._io.models.estimators import is_fitted
from fewlabel._io.models.place import Place
from fewlabel._io.models.schema import MODEL
from fewlabel._io.output import replace_files
from fewlabel._io.readers.streams import reported_as_damage


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to a file that holds no code, and that later releases will open.

    Most models hold training rows, so guard the file as you guard the table.

    Parameters
    ----------
    model : estimator
        Any of fewlabel's top-level estimators. For a baseline, a subclass, a pipeline or a model
        that holds an estimator of your own, use pickle.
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
    if MODEL.covers(model) and not is_fitted(model):
        raise NotFittedError(f"This {name} is not fitted, so there is nothing to save. Call fit.")
    place = Place()
    try:
        stored = MODEL.store(model, place)
        _restore(stored, Place(arrays=dict(place.arrays)))  # Write nothing that load would refuse.
        return container.pack(stored, place.arrays)
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise ValueError(f"This {name} cannot be saved whole: {cause}. Use pickle.") from None


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that :func:`save` or ``fewlabel label`` wrote, in this release or before.

    No code in the file can run, and every value is checked.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    estimator
        The fitted model.

    Raises
    ------
    ValueError
        If the file is cut short, damaged, not a model, or in a newer format.
    """
    path = Path(path)
    _refuse_all_but_files(path)
    stored, arrays = container.unpack(path)
    with reported_as_damage(path, container.KIND):
        return _restore(stored, Place(arrays=arrays))


def _restore(stored: Any, place: Place) -> Any:
    model = MODEL.restore(stored, place)
    place.require(is_fitted(model), "is not fitted")
    if place.arrays:
        raise ValueError(f"the array {min(place.arrays)} belongs to no field")
    return model


def _refuse_all_but_files(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a folder, pipe or device. Name a file.")
