"""The built-in members, and what ``members=`` may hold."""

from functools import partial
from typing import Any, cast

from fewlabel._auto.members.adapter import ClassifierMember, innermost
from fewlabel._auto.members.base import Member
from fewlabel._auto.members.kernels import Diffusion, GaussianKernel, LinearKernel
from fewlabel._auto.members.logistic import Logistic
from fewlabel._auto.members.mixture import Mixture
from fewlabel._auto.members.trees import Trees
from fewlabel._auto.space.axis_weights import denoising, main_axes, plain, whitening
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.learners import check_classifier
from fewlabel._base.threads import on_threads

MakeMember = partial[Any]  # A subclass of Member, with all its arguments but the space.

MEMBERS: dict[str, MakeMember] = {
    "mixture of ranks": partial(Mixture, view="ranks"),
    "mixture of variable columns": partial(Mixture, view="variable"),
    # It looks past what varies within the classes, which takes more steps to learn.
    "mixture of correlated ranks": partial(Mixture, view="ranks", sphere=0.12, steps=24),
    "main axes": partial(LinearKernel, view="variable", metric=main_axes),
    "Gaussian kernel of ranks": partial(GaussianKernel, view="ranks", metric=main_axes, constant=0),
    "Gaussian kernel": partial(GaussianKernel, view="standard", metric=plain),
    "graph of distances": partial(
        Diffusion,
        view="variable",
        metric=denoising,
        n_neighbors=4,
        leak=0.01,
        by_angle=False,
        constant=0,
    ),
    "graph of angles": partial(
        Diffusion, view="variable", metric=denoising, n_neighbors=10, leak=0.03, by_angle=True
    ),
    "graph of directions": partial(
        Diffusion,
        view="standard",
        metric=whitening,
        n_neighbors=10,
        leak=0.1,
        by_angle=True,
        constant=0,
    ),
    "trees": partial(Trees),
    # On a wide table, the middle of all rows is a far steadier place for the border than the
    # middle of the labelled ones.
    "centred logistic regression": partial(Logistic, intercept_penalty=0.1),
    "logistic regression": partial(Logistic),
}


def resolve_members(members: Any, space: Space | None = None) -> dict[str, MakeMember]:
    """Return the members that the parameter names, each under a name of its own."""
    members = "default" if members is None else members
    items = list(members.items()) if isinstance(members, dict) else members
    found: dict[str, MakeMember] = {}
    for item in items if isinstance(items, list | tuple) else [items]:
        for name, make in _named(item, space).items():
            if name in found:
                raise ValueError(
                    f"members holds {name!r} twice. Drop one, or name each, as in "
                    "[('first', classifier), ('second', classifier)]."
                )
            found[name] = make
    if not found:
        raise ValueError("members is empty. List at least one, or pass None for the default.")
    return found


def has_foreign(members: dict[str, MakeMember]) -> bool:
    return any(_kind(make).is_foreign for make in members.values())


def make_members(members: Any, space: Space) -> dict[str, Member]:
    makers = resolve_members(members, space)
    threads = 1 if has_foreign(makers) else space.threads
    made = on_threads(lambda make: make(space), list(makers.values()), threads)
    return dict(zip(makers, made, strict=True))


def _named(item: Any, space: Space | None) -> dict[str, MakeMember]:
    if isinstance(item, str) and item == "default":
        return {
            name: make for name, make in MEMBERS.items() if not space or _kind(make).suits(space)
        }
    if isinstance(item, str) and item in MEMBERS:
        return {item: MEMBERS[item]}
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


def _kind(make: MakeMember) -> type[Member]:
    return cast(type[Member], make.func)
