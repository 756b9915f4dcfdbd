"""What a notebook shows above the parameters of a fitted model."""

from collections.abc import Callable
from html import escape
from typing import Any

from sklearn.base import BaseEstimator


class VerdictInNotebook(BaseEstimator):
    @property
    def _repr_html_(self) -> Callable[[], str]:
        diagram = super()._repr_html_  # It raises if scikit-learn is set to show plain text.
        return lambda: self._verdict_html() + diagram()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        forms = super()._repr_mimebundle_(**options)
        if "text/html" in forms:
            forms["text/html"] = self._verdict_html() + forms["text/html"]
        return forms

    def _verdict_html(self) -> str:
        if "findings_" not in vars(self):
            return ""
        sentences = self.assessment_, *self.findings_
        paragraphs = "".join(f"<p>{escape(str(sentence))}</p>" for sentence in sentences)
        # The classes keep a notebook from reading dollar signs in a name as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:44em">{paragraphs}</div>'
        )
