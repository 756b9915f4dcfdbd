import numpy as np
import pandas as pd
import pytest

from fewlabel._base.labels import parse_labels
from fewlabel._report.run import Feature, Run


@pytest.fixture(scope="session")
def make_run():
    def make(model, X, y, **changes):
        fields = {
            "source": "my table.csv",
            "command": ["fewlabel", "label", "my table.csv", "--target", "class"],
            "method": "graph",
            "X": pd.DataFrame(X),
            "ids": [f"{row:03}" for row in range(len(X))],
            "labels": parse_labels(y),
            "model": model.fit(np.asarray(X), y),
            "features": [Feature("TP53", 0.9, "a", "high"), Feature("MYC", 0.25, "b", "low")],
            "feature_column": "frequency",
            "stability": None,
            "suggestions": [],
        }
        return Run(**fields | changes)

    return make
