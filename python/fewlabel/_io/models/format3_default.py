"""Adds to a default classifier of release 0.4.0 what it lacked: it had none of these things."""

import numpy as np

from fewlabel._base.versions import State
from fewlabel._io.models.sections import Section


def as_format4(state: State) -> State:
    if "prediction" not in state:
        raise ValueError(
            "This AutoClassifier was pickled by fewlabel 0.4.0. Open it with that release, and "
            "store it with fewlabel.save."
        )
    stored = Section(state)
    prediction = stored["prediction"]
    batches, n_classes = prediction["batches"], len(stored["classes_"])
    shifts = {name: Section(common=one, clusters=None) for name, one in batches["shifts"].items()}
    later = {
        "columns": Section(prediction["columns"], covariates=np.empty(0, np.int64), taming=None),
        "batches": Section(batches, shifts=Section(shifts)),
        "support": Section(prediction["support"], seldom_exact=np.zeros(n_classes, dtype=bool)),
        "errors": Section(prediction["errors"], alike=np.arange(n_classes)),
        "parents": None,
    }
    rows = Section(stored["rows"], embedding=None, vouched=None)
    return state | {"prediction": Section(prediction, **later), "rows": rows}
