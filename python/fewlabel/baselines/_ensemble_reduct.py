"""A reduct whose features the classes elect (ESAR)."""

from fewlabel._roughset.reduct import NeighborhoodReduct


class EnsembleReduct(NeighborhoodReduct):
    """Greedy reduction in which every class nominates a feature at each step (ESAR).

    A class nominates the feature with the least loss on its own rows, and the most nominated is
    added. This is a reconstruction, in which a tie goes to the least loss on all rows, and a class
    that no other class neighbours any more does not vote. Parameters, attributes and the handling
    of weak labels are those of :class:`fewlabel.NeighborhoodReduct`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel.baselines import EnsembleReduct
    >>> selector = EnsembleReduct().fit(*load_wine(return_X_y=True))
    >>> bool(selector.losses_[-1] <= selector.target_loss_)
    True
    """

    _by_class = True
