"""The data that the page's scripts read. It is compressed, so no name can end the script."""

import json
import shlex
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._auto.trust.audit import exact_bounds
from fewlabel._base.types import Floats, Ints
from fewlabel._report.markers import Markers
from fewlabel._report.palette import CLASS_COLORS
from fewlabel._report.rendering import packed, packed_array
from fewlabel._report.run import Run

_LIKELIEST = 5
_SLIDER = np.arange(1, 61) / 200


def payload(
    run: Run, rows: Ints, places: Floats, markers: Markers, queues: dict[str, Ints]
) -> dict[str, Any]:
    """``rows`` are those that are shown in detail."""
    model, later, batch = run.model, run.next_round, run.labels.batch
    explainer = run.training.explainer
    assert explainer is not None
    errors = np.union1d(_SLIDER, [run.max_error])
    steps = np.searchsorted(errors, run.least_errors)
    n_audited = len(queues["audit"])
    facts = {
        "ids": list(run.ids),
        "given": _coded(later.given),
        "chosen": _coded(later.chosen),
        "carried": list(map(_coded, later.carried)),
        "header": list(later.header),
        "separator": later.separator,
        "arguments": shlex.join(later.arguments).encode(errors="replace").decode(),
        "priors": shlex.join(later.priors),
        "blanks": list(later.blanks),
        "classes": list(map(str, model.classes_)),
        "colors": CLASS_COLORS,
        "batch": None if batch is None else _coded(batch[rows]),
        "markers": markers.names,
        "phrases": explainer.phrases,
        "queues": {name: queue.tolist() for name, queue in queues.items()},
        "auditBounds": exact_bounds(
            max(run.labels.blank.sum(), 1), n_audited, np.arange(n_audited + 1)
        ).tolist(),
        "errors": errors.tolist(),
        "errorStep": int(np.searchsorted(errors, run.max_error)),
        "accepted": np.bincount(steps[run.labels.blank], minlength=len(errors)).cumsum().tolist(),
    }
    # The browser keeps work under the table's key, so a later report of it finds that work too.
    table = json.dumps([later.table_key, later.header[1:3], facts["ids"]])
    return {
        "key": sha256(table.encode()).hexdigest()[:32],
        "givenKey": sha256(json.dumps([facts["given"], facts["chosen"]]).encode()).hexdigest()[:8],
        "facts": packed(json.dumps(facts, separators=(",", ":")).encode()),
        "arrays": {
            name: packed_array(values)
            for name, values in _arrays(run, rows, places, markers, steps).items()
        },
    }


def _arrays(run: Run, rows: Ints, places: Floats, markers: Markers, steps: Ints) -> dict[str, Any]:
    """Each has one or several values for every shown row."""
    assert run.training.reasons is not None
    results, reasons = run.results.iloc[rows], run.training.reasons.take(rows)
    chances = run.model.label_distributions_[rows]
    likeliest = np.argsort(-chances, axis=1, kind="stable")[:, :_LIKELIEST]
    return {
        "rows": rows.astype(np.int32),
        "places": _fixed_point(places),
        "likeliest": likeliest.astype(np.uint16),
        "chances": _fixed_point(np.take_along_axis(chances, likeliest, axis=1), 1000),
        "doubt": _fixed_point(results["doubt"].to_numpy(), 1000),
        "isBlank": run.labels.blank[rows].astype(np.uint8),
        "unsupported": results["unsupported"].to_numpy(np.uint8),
        "groups": results["new_group"].to_numpy(np.int32, na_value=0) - 1,
        "steps": steps[rows].astype(np.uint8),
        "shades": (63 * markers.shades()).round().astype(np.uint8),
        "rivals": reasons.rivals,
        "nearest": reasons.nearest,
        "favouring": reasons.favouring,
        "opposing": reasons.opposing,
    }


def _fixed_point(shares: Floats, one: int = 10_000) -> Any:
    return (one * shares).round().astype(np.uint16)


def _coded(cells: Sequence[str] | Any) -> dict[str, list[Any]]:
    codes, names = pd.factorize(np.asarray(cells, dtype=object), sort=True)
    return {"names": names.tolist(), "codes": codes.tolist()}
