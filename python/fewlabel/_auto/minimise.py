"""Minimises a loss, such as the core's ``candidate_loss``, from its value and slopes."""

from collections.abc import Callable

from scipy.optimize import Bounds, minimize

from fewlabel._base.types import Floats


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]], start: Floats, least: float | None = None
) -> Floats:
    # L-BFGS-B wakes SciPy's own BLAS threads, which fight NumPy's: a fit took 30 times as long.
    bounds = None if least is None else Bounds(least)
    options = {"ftol": 1e-6, "maxfun": 2000}
    return minimize(loss, start, jac=True, method="TNC", bounds=bounds, options=options).x
