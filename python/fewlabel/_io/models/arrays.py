"""The forms of arrays. The header holds each one's name in the archive."""

import sys
from abc import abstractmethod
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewlabel._io.models.place import Form, Place


class Array(Form):
    """``shape`` names each axis. Axes of one name must be equally long."""

    def __init__(self, *shape: str, may_be_empty: bool = False):
        self._shape, self._may_be_empty = shape, may_be_empty

    def store(self, value: Any, place: Place) -> str:
        place.require(type(value) is np.ndarray, f"is of the type {type(value).__name__}")
        place.arrays[place.path] = value
        return place.path

    def restore(self, stored: Any, place: Place) -> NDArray[Any]:
        place.require(stored == place.path and stored in place.arrays, "has no array")
        array = place.arrays.pop(stored)
        place.require(array.ndim == len(self._shape), f"has {array.ndim} dimensions")
        place.require(array.size or self._may_be_empty, "is empty")
        for name, size in zip(self._shape, array.shape, strict=True):
            place.match_size(name, size)
        # The memory order is kept, since the rounding of a matrix product depends on it.
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        place.require(self._has_type(array.dtype), f"has the type {array.dtype}")
        place.require(self._is_in_range(array, place), "holds a value that is out of range")
        return array

    @abstractmethod
    def _has_type(self, dtype: np.dtype[Any]) -> bool: ...

    @abstractmethod
    def _is_in_range(self, array: NDArray[Any], place: Place) -> object: ...


class Reals(Array):
    """Finite numbers, unless the bounds say otherwise, and never NaN."""

    def __init__(
        self,
        *shape: str,
        least: float = -sys.float_info.max,
        most: float = sys.float_info.max,
        may_be_empty: bool = False,
    ):
        super().__init__(*shape, may_be_empty=may_be_empty)
        self._least, self._most = least, most

    def _has_type(self, dtype: np.dtype[Any]) -> bool:
        return dtype == np.float64

    def _is_in_range(self, array: NDArray[Any], place: Place) -> object:
        return self._least <= array.min(initial=inf) and array.max(initial=-inf) <= self._most


class Positions(Array):
    """Positions along the axis ``among``, which an earlier field must have."""

    def __init__(self, *shape: str, among: str, may_repeat: bool = False):
        super().__init__(*shape)
        self._among, self._may_repeat = among, may_repeat

    def _has_type(self, dtype: np.dtype[Any]) -> bool:
        return dtype == np.int64

    def _is_in_range(self, array: NDArray[Any], place: Place) -> object:
        place.require(self._may_repeat or len(np.unique(array)) == array.size, "repeats a position")
        return array.min() >= 0 and array.max() < place.sizes[self._among]


class Mask(Array):
    def _has_type(self, dtype: np.dtype[Any]) -> bool:
        return dtype.kind == "b"

    def _is_in_range(self, array: NDArray[Any], place: Place) -> object:
        return array.view(np.uint8).max() <= 1


class ClassNames(Array):
    """Booleans, numbers or strings, in the type that the labels had."""

    def _has_type(self, dtype: np.dtype[Any]) -> bool:
        return dtype.kind in "biufU"

    def _is_in_range(self, array: NDArray[Any], place: Place) -> object:
        if array.dtype.kind == "U":
            return array.ravel().view(np.uint32).max() <= sys.maxunicode
        return np.isfinite(array).all()
