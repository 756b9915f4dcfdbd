"""Tools for judging methods on weak labels."""

from fewlabel.evaluation._weaken import blur_labels, hide_labels

__all__ = ["blur_labels", "hide_labels"]
