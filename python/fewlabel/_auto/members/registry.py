"""The built-in members, and what ``members=`` may hold."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fewlabel._auto.members.adapter import ClassifierMember, innermost
from fewlabel._auto.members.base import Member
from fewlabel._auto.members.kernels import Diffusion, GaussianKernel, MainAxes
from fewlabel._auto.members.logistic import Logistic
from fewlabel._auto.training import TrainingSet
from fewlabel._base.learners import check_classifier

MakeMember = Callable[[TrainingSet], Member]

MEMBERS: dict[str, MakeMember] = {
    "main axes of ranks": partial(MainAxes, space="ranks"),
    "Gaussian kernel": partial(GaussianKernel, space="standard"),
    "graph of ranks": partial(Diffusion, space="ranks"),
    "graph of raw values": partial(Diffusion, space="raw"),
    "graph of directions": partial(
        Diffusion, space="standard", n_neighbors=10, leak=0.1, whiten=True
    ),
    # On a wide table, the middle of all rows is a far steadier place for the border than the
    # middle of the labelled ones.
    "centred logistic regression": partial(Logistic, intercept_penalty=0.1),
    "logistic regression": Logistic,
}


def resolve_members(members: Any) -> dict[str, MakeMember]:
    """Return the members that the parameter names, each under a name of its own."""
    if members is None:
        return dict(MEMBERS)
    items = list(members.items()) if isinstance(members, dict) else members
    found: dict[str, MakeMember] = {}
    for item in items if isinstance(items, list | tuple) else [items]:
        for name, make in _named(item).items():
            if name in found:
                raise ValueError(
                    f"members holds {name!r} twice. Drop one, or name each, as in "
                    "[('first', classifier), ('second', classifier)]."
                )
            found[name] = make
    if not found:
        raise ValueError("members is empty. List at least one, or pass None for the default.")
    return found


def _named(item: Any) -> dict[str, MakeMember]:
    if isinstance(item, str) and item in ("default", *MEMBERS):
        return dict(MEMBERS) if item == "default" else {item: MEMBERS[item]}
    is_pair = isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str)
    classifier = item[1] if is_pair else item
    try:
        check_classifier(classifier)
        classifier.get_params()
    except (ValueError, AttributeError):
        raise ValueError(
            "Each of members must be a scikit-learn classifier, such as LogisticRegression(), a "
            f"pair of a name and such a classifier, 'default', or one of {list(MEMBERS)}; "
            f"got {item!r}."
        ) from None
    name = item[0] if is_pair else type(innermost(classifier)).__name__
    return {name: partial(ClassifierMember, classifier=classifier)}
