"""The forms of parameters that may be more than a scalar."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel._io.models.place import Form, Place
from fewlabel._io.models.records import Field, Fields
from fewlabel._io.models.values import Count, DictOf, ListOf, Number, Scalar

_KEY_WORDS = 624


@dataclass(frozen=True)
class NoneOr(Form):
    form: Form

    def store(self, value: Any, place: Place) -> Any:
        return None if value is None else self.form.store(value, place)

    def restore(self, stored: Any, place: Place) -> Any:
        return None if stored is None else self.form.restore(stored, place)


class Seed(Form):
    """A scalar, or the state of a RandomState."""

    _state = Fields(
        Field("key", "key", ListOf(Count(most=2**32 - 1))),
        Field("position", "pos", Count(most=_KEY_WORDS)),  # NumPy would read past the key.
        Field("has_gauss", "has_gauss", Count(most=1)),
        Field("gauss", "gauss", Number()),
    )

    def store(self, value: Any, place: Place) -> Any:
        if type(value) is not np.random.RandomState:
            return Scalar().store(value, place)
        state: dict[str, Any] = dict(value.get_state(legacy=False))
        place.require(state.pop("bit_generator") == "MT19937", "is not a Mersenne Twister")
        words = state.pop("state")
        return self._state.store({**words, **state}, place)

    def restore(self, stored: Any, place: Place) -> Any:
        if type(stored) is not dict:
            return Scalar().restore(stored, place)
        state = self._state.restore(stored, place)
        place.require(len(state["key"]) == _KEY_WORDS, "has a key of the wrong length")
        random = np.random.RandomState(0)
        random.set_state(("MT19937", *state.values()))  # type: ignore[arg-type]
        return random


class Priors(Form):
    """Shares by class, which come back as a dict, or in the classes' order, as a list."""

    _forms = Fields(
        Field("by_class", "by_class", DictOf(Scalar(), Number()), optional=True),
        Field("in_order", "in_order", ListOf(Number()), optional=True),
    )

    def store(self, value: Any, place: Place) -> Any:
        if hasattr(value, "to_dict"):
            value = value.to_dict()
        if isinstance(value, Mapping):
            return self._forms.store({"by_class": value}, place)
        place.require(np.ndim(value) == 1, f"is of the type {type(value).__name__}")
        return self._forms.store({"in_order": np.asarray(value)}, place)

    def restore(self, stored: Any, place: Place) -> Any:
        forms = self._forms.restore(stored, place)
        place.require(len(forms) == 1, "must be either by_class or in_order")
        return forms.popitem()[1]
