"""Stores records as sections of named values, which name no class and no field."""

from typing import Any

from fewlabel._io.models.annotations import checked


class Section(dict[str, Any]):
    """Named values. In a file it names no class."""

    def __missing__(self, name: str) -> Any:
        raise ValueError(f"it lacks the value {name!r}")


class Form:
    """Each keyword is a stored name, with its field and, for an inner record, that one's form."""

    def __init__(self, cls: type, **names: "str | tuple[str, Form | Each | Either]"):
        self.cls = cls
        self.names = {name: (to, None) if isinstance(to, str) else to for name, to in names.items()}

    def stored(self, record: Any) -> Section:
        values = Section()
        for name, (field, inner) in self.names.items():
            held = getattr(record, field)
            values[name] = held if inner is None or held is None else inner.stored(held)
        return values

    def restored(self, values: Section) -> Any:
        fields = {}
        for name, (field, inner) in self.names.items():
            held = values[name]
            fields[field] = held if inner is None or held is None else inner.restored(held)
        return checked(self.cls, **fields)


class Each:
    """A dict of records."""

    def __init__(self, form: "Form | Either"):
        self.form = form

    def stored(self, records: dict[str, Any]) -> Section:
        return Section({name: self.form.stored(one) for name, one in records.items()})

    def restored(self, values: Section) -> dict[str, Any]:
        return {name: self.form.restored(one) for name, one in values.items()}


class Either:
    """One of several records, which the value ``form`` tells apart."""

    def __init__(self, **forms: Form):
        self.forms = Section(forms)

    def stored(self, record: Any) -> Section:
        for name, form in self.forms.items():
            if type(record) is form.cls:
                return Section(form=name, **form.stored(record))
        raise ValueError(f"it holds a {type(record).__name__}, which the format does not cover")

    def restored(self, values: Section) -> Any:
        return self.forms[values["form"]].restored(values)
