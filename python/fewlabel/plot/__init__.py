"""Figures of fitted models. Each function draws on ``ax``, or on a new figure, and returns axes."""

from fewlabel.plot._confidence import confidence_histogram
from fewlabel.plot._features import feature_frequencies, loss_curve
from fewlabel.plot._panel import markers_by_class, roc_curves, size_curve
from fewlabel.plot._row_map import row_map

__all__ = [
    "confidence_histogram",
    "feature_frequencies",
    "loss_curve",
    "markers_by_class",
    "roc_curves",
    "row_map",
    "size_curve",
]
