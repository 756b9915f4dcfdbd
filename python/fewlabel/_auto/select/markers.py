"""Which class each chosen feature marks, and in which direction."""

import numpy as np

from fewlabel._base.types import Floats, Ints

_PREFERENCE_FOR_HIGH = 1.25  # "High in T cells" says more than "low in all the others".
_CLEAR_LINK = 3.0  # In standard errors.


def marked_classes(links: Floats) -> Ints:
    """Take the links of ``class_links``, by class and feature."""
    return np.where(links > 0, _PREFERENCE_FOR_HIGH * links, -links).argmax(axis=0)


def with_every_class(chosen: Ints, links: Floats) -> Ints:
    """Give each class that lacks one its best marker, in place of the last that can be spared."""
    # With two classes, whatever marks one marks the other.
    if len(links) == 2 or len(chosen) < len(links):
        return chosen
    marked, listed = marked_classes(links), chosen.tolist()
    strengths = np.abs(links[marked, np.arange(len(marked))])
    for code in np.setdiff1d(marked[strengths > _CLEAR_LINK], marked[chosen]):
        counts = np.bincount(marked[listed])
        if spare := [feature for feature in listed if counts[marked[feature]] > 1]:
            listed.remove(spare[-1])
            listed.append(np.where(marked == code, strengths, 0).argmax())
    return np.array(listed)
