"""Reads a cytometer's FCS file, through FlowIO."""

from typing import Any

import numpy as np
import pandas as pd

from fewlabel._base.types import Floats
from fewlabel._io.errors import UnreadableError, from_extra, reported_as_damage, warn
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.request import Request


def read(file: InputFile, request: Request) -> Matrix:
    flowio, stream = from_extra("flowio", "fcs", path := file.path), file.content()
    with reported_as_damage(path, "an FCS file", quiet="flowio"):
        try:  # Many instruments count the data's last byte once too often.
            data = flowio.FlowData(stream, ignore_offset_error=True)
        except flowio.exceptions.MultipleDataSetsError:
            raise UnreadableError(f"{path} holds several samples. Export each alone.") from None
        check_shape(path, data.event_count, data.channel_count)
        X = data.as_array().reshape(data.event_count, data.channel_count)
        is_compensated = _compensate(X, data)
    if is_compensated:
        warn(f"The channels of {path} are compensated by the spillover matrix that it holds.")
    # Where a channel has no marker, its own name is used.
    names = pd.DataFrame({"marker": data.pns_labels, "channel": data.pnn_labels})
    return Matrix.of(X, request, None, Frame.of(names, request), rows_are="samples", is_assay=True)


def _compensate(X: Floats, data: Any) -> bool:
    """The matrix is listed after its size and its channels. Compensated ones get other names."""
    size, *cells = (data.text.get("spillover") or data.text.get("spill") or "0").split(",")
    channels = [name.strip() for name in cells[: int(size)]]
    places = {str(at + 1): at for at in range(data.channel_count)}
    places |= {name: at for at, name in enumerate(data.pnn_labels)}
    if not channels or not places.keys() >= set(channels):
        return False
    spillover = np.array(cells[len(channels) :], dtype=float).reshape(len(channels), len(channels))
    if np.array_equal(spillover, np.eye(len(channels))):
        return False
    columns = [places[name] for name in channels]
    X[:, columns] = np.linalg.solve(spillover.T, X[:, columns].T).T
    return True
