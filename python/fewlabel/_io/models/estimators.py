"""The form of an estimator: its parameters, its ``set_output`` choice and what it has learned."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel._base.runtime import thread_count
from fewlabel._io.models.place import Form, Place
from fewlabel._io.models.records import Check, Field, Fields
from fewlabel._io.models.values import Scalar

# scikit-learn has a public way to set the output, but none to ask for it.
_OUTPUT = "_sklearn_output_config"


def is_fitted(model: Any) -> bool:
    # A fit that fails leaves other attributes behind, so check_is_fitted would not do.
    return hasattr(model, "classes_") or hasattr(model, "_chosen")


class Estimator(Form):
    """``plain`` names the scalar parameters, and ``special`` gives the forms of the others.

    ``aliases`` are attributes that only repeat a field, with the way to find them again.
    """

    def __init__(
        self,
        python_type: type,
        *,
        plain: str,
        special: Mapping[str, Form] | None = None,
        fitted: Iterable[Field],
        aliases: Mapping[str, Callable[[Any], Any]] | None = None,
        checks: Iterable[Check] = (),
    ):
        forms = {**dict.fromkeys(plain.split(), Scalar()), **(special or {})}
        self.python_type, self._aliases, self._checks = python_type, aliases or {}, checks
        self._parameters = Fields(*(Field(name, name, form) for name, form in forms.items()))
        self._fitted = Fields(*fitted)

    def store(self, value: Any, place: Place) -> dict[str, Any]:
        parameters = value.get_params(deep=False)
        stored = {"parameters": self._parameters.store(parameters, place.at("parameters"))}
        if "transform" in (output := getattr(value, _OUTPUT, {})):
            stored["output"] = output["transform"]
        if is_fitted(value):
            elsewhere = {*parameters, *self._aliases, _OUTPUT}
            state = {name: held for name, held in vars(value).items() if name not in elsewhere}
            stored["fitted"] = self._fitted.store(state, place.at("fitted"))
            for name, find in self._aliases.items():
                is_same = _are_equal(getattr(value, name), find(value))
                place.require(is_same, f"has had its {name} changed")
        return stored

    def restore(self, stored: Any, place: Place) -> Any:
        place.require(type(stored) is dict, "is not an object")
        if unknown := stored.keys() - {"parameters", "output", "fitted"}:
            raise place.error(f"has the unknown field {min(unknown)!r}")
        # A selector among the parameters may have been fitted on another table.
        apart = replace(place.at("parameters"), sizes={})
        model = self.python_type(**self._parameters.restore(stored.get("parameters"), apart))
        model._check_parameters()
        thread_count(model.n_jobs)
        if "output" in stored:
            is_known = stored["output"] in ("default", "pandas", "polars")
            place.at("output").require(is_known and hasattr(model, "set_output"), "is unknown")
            model.set_output(transform=stored["output"])
        if "fitted" in stored:
            vars(model).update(self._fitted.restore(stored["fitted"], place.at("fitted")))
            vars(model).update({name: find(model) for name, find in self._aliases.items()})
            for check in self._checks:
                check(model, place.at("fitted"))
        return model


def _are_equal(first: Any, second: Any) -> bool:
    """Compare two vectors, or two lists of vectors."""
    return len(first) == len(second) and all(map(np.array_equal, first, second))
