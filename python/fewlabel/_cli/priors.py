"""``--priors``."""

import re
from collections.abc import Iterator, Sequence
from math import inf, isclose, nan

from fewlabel._base.wording import listed
from fewlabel._cli.messages import say
from fewlabel._io.cells import cleaned, tidied

# A share holds neither mark, so a class's name may hold both.
_PAIR = re.compile(r"(.+?)=([^=,]*)(?:,\s*|\Z)", re.DOTALL)


def read_priors(texts: Sequence[str], classes: list[str]) -> dict[str, float]:
    priors: dict[str, float] = {}
    known = f"The classes are {listed(classes, 12)}."
    for name, share in [pair for text in texts for pair in _pairs(text, classes)]:
        if name not in classes:
            raise ValueError(f"--priors names {name!r}, which no label does. {known}")
        if name in priors:
            raise ValueError(f"--priors names {name!r} twice. Give each class one share.")
        priors[name] = _share(name, share.strip())
    if missing := [name for name in classes if name not in priors]:
        raise ValueError(f"--priors lacks {listed(missing, 12)}. Give every class a share.")
    if not isclose(total := sum(priors.values()), 1, abs_tol=0.011):
        say(f"The shares in --priors add up to {total:g}, so each is divided by that.")
    return priors


def _pairs(text: str, classes: list[str]) -> Iterator[tuple[str, str]]:
    name, _, share = text.rpartition("=")
    if _class(name, classes) in classes and "," not in share:
        yield _class(name, classes), share
        return
    at = 0
    while at < len(text) or not text:
        if (pair := _PAIR.match(text, at)) is None:
            raise ValueError(
                f"--priors cannot read {text!r}. Write CLASS=SHARE for each class, with decimal "
                "points, as in ALL=0.7,AML=0.3."
            )
        yield _class(pair[1], classes), pair[2]
        at = pair.end()


def _class(text: str, classes: list[str]) -> str:
    return cleaned(text) if cleaned(text) in classes else tidied(text)


def _share(name: str, text: str) -> float:
    try:
        share = float(text)
    except ValueError:
        share = nan
    if not 0 < share < inf:
        raise ValueError(
            f"--priors gives {name!r} the share {text!r}. Write a number above 0, such as 0.3."
        )
    return share
