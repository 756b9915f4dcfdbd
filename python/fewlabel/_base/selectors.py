"""What every selector does with candidate sets."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from narwhals.dependencies import is_polars_dataframe
from pandas.api.types import infer_dtype
from scipy import sparse
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, get_tags
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel._base.estimators import VersionedEstimator
from fewlabel._base.frames import unpacked, warn_of_order
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.validation import check_table

_WORDS = ("categorical", "string", "mixed", "mixed-integer")  # As pandas infers a column's type.


class CandidateSelector(SelectorMixin, VersionedEstimator, ABC):
    """A subclass gives the chosen columns; this makes a scikit-learn selector of it."""

    _finds_bad_values = False  # Set by a subclass whose own pass over X refuses NaN and infinity.

    def fit(self, X: Any, y: Any) -> Self:
        """Choose features.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            All rows, labelled or not.
        y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
            Exact labels, ambiguous ones (``{"a", "b"}`` or ``"a|b"``) and blanks (``None``, -1).
        """
        self._check_parameters()
        values = check_table(X, self, finite=not self._finds_bad_values)
        warn_of_order(X, y=y)
        return self._fit_checked(values, parse_labels(y, len(values)))

    def transform(self, X: Any) -> Any:
        """Keep the chosen columns: as an array or, if one holds categories or text, as a table."""
        cells, header = unpacked(X)
        if header is None:
            return super().transform(X)
        chosen = self.get_support(indices=True)
        validate_data(self, header, reset=False, skip_check_array=True)
        output = _get_output_config("transform", self)["dense"]
        if sparse.issparse(cells):
            kept = cells.tocsr()[:, chosen]
            if output != "default":
                return X.iloc[:, chosen] if hasattr(X, "iloc") else kept.toarray()
        else:
            kept = cells.iloc[:, chosen]
            # An array would forget that the categories "0" and "10" are no numbers.
            if output != "default" or any(infer_dtype(each) in _WORDS for _, each in kept.items()):
                if is_polars_dataframe(X) and output != "pandas":
                    return X[:, chosen]
                return X.iloc[:, chosen] if hasattr(X, "iloc") else kept
        finite = not get_tags(self).input_tags.allow_nan
        return check_array(kept, "csr", ensure_all_finite=finite, ensure_min_features=0)

    def _fit_checked(self, X: Floats, labels: Labels) -> Self:
        self._chosen = self._select(X, labels)
        self.n_features_in_ = X.shape[1]
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_chosen")

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self._chosen] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @abstractmethod
    def _check_parameters(self) -> None: ...

    @abstractmethod
    def _select(self, X: Floats, labels: Labels) -> Ints:
        """Return the chosen columns, best first."""


def select_unchecked(selector: CandidateSelector, X: Floats, labels: Labels) -> Ints:
    """Return the columns that a part of an ensemble chooses, best first."""
    selector._check_parameters()
    return selector._select(X, labels)
