"""A row's picture: from the file that the row names, or from its own values."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any, Self
from warnings import warn

import numpy as np
from PIL import Image, ImageOps

from fewlabel._base.types import Floats
from fewlabel._base.wording import counted
from fewlabel._preprocessing.matrix import dense, moments_of
from fewlabel._review.features import Features

# Pillow would hand some other formats to outside programs.
_FORMATS = "PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP"


@dataclass(frozen=True)
class ImageFiles:
    paths: list[Path | None]

    @classmethod
    def of(cls, names: Sequence[str], folder: Path) -> Self:
        paths = [folder / name if name else None for name in names]
        missing = [path for path in paths if path and not path.is_file()]
        if len(missing) == len(paths) - paths.count(None):
            example = f", such as {missing[0]}" if missing else ""
            raise ValueError(
                f"None of the images exists{example}. Give each one's path, in full or from "
                f"{folder.resolve()}."
            )
        if missing:
            warn(f"{counted(len(missing), 'image')} cannot be found: {missing[0]}", stacklevel=1)
        return cls(paths)

    def picture(self, row: int, size: int) -> dict[str, Any]:
        """Only pixels are sent, so a name that leads to another kind of file shows nothing."""
        if (path := self.paths[row]) is None or not path.is_file():
            return {"problem": "Its image is missing."}
        try:
            with Image.open(path, formats=_FORMATS) as file:
                file.draft(None, (size, size))
                image = ImageOps.exif_transpose(file)
                if image.mode[0] in "IF":  # More than 256 levels.
                    levels = np.asarray(image, dtype=float)
                    image = _scaled(levels, np.nanmin(levels), np.nanmax(levels))
                image = image.convert("RGBA")
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return {"problem": f"{path.name} is no PNG, JPEG, TIFF, GIF, BMP or WebP image."}
        image.thumbnail((size, size))
        return _sent(image)


@dataclass(frozen=True)
class Pixels:
    features: Features
    shape: tuple[int, ...]
    low: float
    high: float

    @classmethod
    def of(cls, features: Features, shape: tuple[int, ...]) -> Self:
        if prod(shape) != features.n_numeric:
            raise ValueError(
                f"An image of {'x'.join(map(str, shape))} has {prod(shape):,} values, and the "
                f"table has {counted(features.n_numeric, 'numeric feature')}. Mend the shape, or "
                "drop the columns that are no pixels."
            )
        moments = moments_of(features.raw[features.sampled], 1)
        low, high = moments.low[: features.n_numeric], moments.high[: features.n_numeric]
        return cls(features, shape, np.nanmin(low), np.nanmax(high))

    def picture(self, row: int, size: int) -> dict[str, Any]:
        values = dense(self.features.raw[np.array([row])])[0, : self.features.n_numeric]
        image = _scaled(values.reshape(self.shape), self.low, self.high)
        image.thumbnail((size, size))
        return _sent(image)


def read_shape(shape: Any) -> tuple[int, ...]:
    text = shape if isinstance(shape, str) else "x".join(map(str, np.ravel(shape)))
    if not (match := re.fullmatch(r"(\d+)x(\d+)(?:x(3)|x1)?", text.lower().replace(" ", ""))):
        raise ValueError(
            f"{shape!r} is no shape of an image. Give its height and width, as in 8x8, or 8x8x3 "
            "for colours."
        )
    return tuple(int(side) for side in match.groups() if side)


def _scaled(values: Floats, low: float, high: float) -> Image.Image:
    levels = 255 * np.nan_to_num((values - low) / (high - low or 1)).clip(0, 1)
    return Image.fromarray(levels.round().astype(np.uint8))


def _sent(image: Image.Image) -> dict[str, Any]:
    image.save(stream := BytesIO(), "PNG", compress_level=1)
    content = b64encode(stream.getvalue()).decode()
    return {"source": f"data:image/png;base64,{content}", "side": max(image.size)}
