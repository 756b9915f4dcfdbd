"""A message that names options, which Python and the command line spell differently."""

from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any, Self

Spelling = Callable[[str, str], str]  # From an option's name, and its value or "".
_SWITCHES = {"no_header": "`header=False`", "features_in_rows": "`features_in_rows=True`"}


def as_argument(option: str, value: str) -> str:
    return _SWITCHES.get(option) or (f"`{option}={value!r}`" if value else f"`{option}`")


class Message(str):
    """Reads as it should in Python, and keeps its parts.

    In the template, a field with a name is an option, as in ``{drop}`` or ``{decimal:,}``. The
    others take ``values``, which may be messages. A user's text must never be in the template.
    """

    template: str
    values: tuple[object, ...]

    def __new__(cls, template: str, *values: object) -> Self:
        message = super().__new__(cls, _Speller(as_argument).format(template, *values))
        message.template, message.values = template, values
        return message

    @classmethod
    def of_option(cls, name: str) -> Self:
        return cls("{" + name + "}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.template, *self.values)

    def spelt(self, spelling: Spelling) -> str:
        return _Speller(spelling).format(self.template, *self.values)


def refusal(template: str, *values: object) -> ValueError:
    return ValueError(Message(template, *values))


class _Option(str):
    pass


class _Speller(Formatter):
    def __init__(self, spelling: Spelling):
        self.spelling = spelling

    def get_value(self, key: int | str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return args[key] if isinstance(key, int) else _Option(key)

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, _Option):
            return self.spelling(str(value), format_spec)
        if isinstance(value, Message):
            return value.spelt(self.spelling)
        return format(value, format_spec)
