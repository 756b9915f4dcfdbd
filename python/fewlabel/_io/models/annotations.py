"""Checks values against type annotations, with pydantic."""

from dataclasses import fields
from functools import cache, partial
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, InstanceOf, TypeAdapter, ValidationError


def field_types(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls)
    return {field.name: hints[field.name] for field in fields(cls) if field.init}


def checked(cls: Any, /, **state: Any) -> Any:
    """Build a dataclass from fields that have their annotated types."""
    given = {name: kind for name, kind in field_types(cls).items() if name in state}
    check_types(cls.__name__, state, given)
    return cls(**state)


def check_types(owner: str, state: dict[str, Any], annotations: dict[str, Any]) -> None:
    """Check each annotated name. One that the state lacks counts as None."""
    for name, annotation in annotations.items():
        try:
            _validator(annotation).validate_python(state.get(name), strict=True)
        except ValidationError as error:
            cause = error.errors()[0]["msg"] if name in state else "it is missing"
            raise ValueError(f"{owner}.{name}: {cause.removeprefix('Value error, ')}") from None


@cache
def _validator(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(_for_pydantic(annotation))


def _for_pydantic(annotation: Any) -> Any:
    """Teach it arrays. Any other object was checked when built, so only its class matters."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (np.ndarray, NDArray):
        (cell,) = get_args(arguments[-1]) or arguments[-1:]
        return Annotated[InstanceOf[np.ndarray], AfterValidator(partial(_check_cells, cell))]
    if origin in (Union, UnionType, list, tuple, dict, set):
        generic: Any = Union if origin is UnionType else origin
        return generic[tuple(map(_for_pydantic, arguments))]
    is_class = isinstance(annotation, type) and annotation.__module__ not in ("builtins", "typing")
    return InstanceOf[annotation] if is_class else annotation  # type: ignore[misc]


def _check_cells(cell: Any, array: NDArray[Any]) -> None:
    if cell in (np.float32, np.float64):  # State may have the precision of its table.
        if array.dtype not in (np.float32, np.float64) or np.isnan(array.min(initial=0)):
            raise ValueError("it should hold floats, and no NaN")
    elif cell in (np.int32, np.int64, np.bool_, np.object_) and array.dtype != cell:
        raise ValueError(f"it should hold {np.dtype(cell)}, not {array.dtype}")
