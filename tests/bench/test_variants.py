from importlib import import_module

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("part", "sizes", "n_fitted"),
    [("few", [9, 0, 51], 60), ("thirds", [20, 20, 20], 60), ("new", [45, 15, 0], 48)],
)
def test_each_part_weakens_the_stated_share_of_labels(part, sizes, n_fitted):
    y = np.arange(60) % 3
    candidates, fitted = import_module("variants").weak_labels(part, y, seed=0)
    assert candidates[np.arange(60), y].all()
    assert np.bincount(candidates.sum(axis=1), minlength=4)[1:].tolist() == sizes
    assert fitted.sum() == n_fitted


def test_both_forms_are_set_beside_the_baseline(write_tables, capsys):
    data = write_tables(["PCMAC", "madelon"])
    arguments = ["--data", str(data), "--part", "new", "--group", "Unseen", "--repeats", "1"]
    import_module("variants").main(arguments)
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[4:7]]
    assert [row[0] for row in rows] == ["| Multi-view, paper", "| Multi-view, tuned", "| Baseline"]
    assert min(float(row[3]) for row in rows) > 70
