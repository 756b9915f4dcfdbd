"""The forms of objects with named fields."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fewlabel._io.models.place import Form, Place

# Raises if fields that are each valid do not fit together.
Check = Callable[[Any, Place], None]


@dataclass(frozen=True)
class Field:
    name: str  # In the file. It never changes.
    attribute: str  # In the code. It may.
    form: Form
    optional: bool = False


class Fields(Form):
    """A dict by attribute, stored as a JSON object by name. Nothing unlisted passes either way."""

    def __init__(self, *fields: Field):
        self._fields = fields

    def store(self, value: Mapping[str, Any], place: Place) -> dict[str, Any]:
        if unlisted := value.keys() - {field.attribute for field in self._fields}:
            raise ValueError(f"the format has no field for {min(unlisted)!r}")
        return {
            field.name: field.form.store(value[field.attribute], place.at(field.name))
            for field in self._fields
            if field.attribute in value
        }

    def restore(self, stored: Any, place: Place) -> dict[str, Any]:
        place.require(type(stored) is dict, "is not an object")
        if unknown := stored.keys() - {field.name for field in self._fields}:
            raise place.error(f"has the unknown field {min(unknown)!r}")
        value = {}
        for field in self._fields:
            inner = place.at(field.name)
            if field.name in stored:
                value[field.attribute] = field.form.restore(stored[field.name], inner)
            else:
                inner.require(field.optional, "is missing")
        return value


class Record(Form):
    """An instance of a dataclass."""

    def __init__(self, python_type: type, *fields: Field, check: Check | None = None):
        self.python_type, self._fields, self._check = python_type, Fields(*fields), check

    def store(self, value: Any, place: Place) -> dict[str, Any]:
        place.require(type(value) is self.python_type, f"is of the type {type(value).__name__}")
        attributes = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return self._fields.store(attributes, place)

    def restore(self, stored: Any, place: Place) -> Any:
        value = self.python_type(**self._fields.restore(stored, place))
        if self._check:
            self._check(value, place)
        return value


class OneOf(Form):
    """An object of one of several types, whose name goes in the field ``kind``."""

    def __init__(self, kinds: Mapping[str, Any]):
        self._forms = kinds
        self._names = {form.python_type: name for name, form in kinds.items()}

    def covers(self, value: Any) -> bool:
        return type(value) in self._names  # A subclass may hold and do anything.

    def store(self, value: Any, place: Place) -> dict[str, Any]:
        place.require(
            self.covers(value),
            f"is of the type {type(value).__name__}, which the format does not cover",
        )
        kind = self._names[type(value)]
        return {"kind": kind, **self._forms[kind].store(value, place)}

    def restore(self, stored: Any, place: Place) -> Any:
        place.require(type(stored) is dict, "is not an object")
        fields = dict(stored)
        kind = fields.pop("kind", None)
        place.require(type(kind) is str and kind in self._forms, f"has the unknown kind {kind!r}")
        return self._forms[kind].restore(fields, place)
