from importlib import import_module

import numpy as np
import pandas as pd
import pytest

OUTPUTS = {
    "multiview": (["reducts", "reducts-noise", "rivals", "rivals-noise"], ["reducts", "multiview"]),
    "metric": (["moons", "picks", "rivals", "published"], ["moons", "metric"]),
    "subspace": (["rivals", "labelling", "times"], ["subspace"]),
}


def tables_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv") if path.stem != "times"}


@pytest.mark.parametrize("paper", OUTPUTS)
def test_a_quick_run_writes_everything_and_resumes(paper, write_tables, tmp_path, capsys):
    command, folder = import_module(f"paper_{paper}"), tmp_path / f"{paper}-quick"
    arguments = ["--data", str(write_tables(command.TABLES[:2])), "--out", str(tmp_path), "--quick"]
    command.main(arguments)

    printed, (tables, figures) = capsys.readouterr().out, OUTPUTS[paper]
    for name in tables:
        text = (folder / f"{name}.md").read_text(encoding="utf-8")
        assert text in printed
        assert "`AutoClassifier`" in text
        assert "Baseline" in text
    for name in figures:
        assert (folder / f"paper-{name}.png").read_bytes().startswith(b"\x89PNG")
    accuracy = pd.read_csv(folder / "rivals.csv", index_col=0).filter(regex="^(Mean|Accuracy)$")
    assert accuracy.squeeze().between(70, 100).all()
    if paper == "multiview":  # Tables, measures, radii, noise levels, folds and views.
        assert f"found {2 * 3 * 2 * 2 * 2 * 5} reducts" in printed

    first, units = tables_in(folder), sorted((folder / "units").iterdir())
    kept = {path: path.stat().st_mtime_ns for path in units}
    for path in [*units[::6], *folder.glob("*.csv")]:
        path.unlink()
        kept.pop(path, None)
    command.main(arguments)
    assert tables_in(folder) == first
    assert sorted((folder / "units").iterdir()) == units
    assert {path: path.stat().st_mtime_ns for path in kept} == kept


@pytest.mark.parametrize("paper", OUTPUTS)
def test_a_missing_table_stops_all_work(paper, write_tables, tmp_path):
    command = import_module(f"paper_{paper}")
    data = write_tables(command.TABLES[:-1])
    with pytest.raises(SystemExit) as stop:
        command.main(["--data", str(data), "--out", str(tmp_path / "out")])
    assert stop.value.code == f"error: {data} lacks {command.TABLES[-1]}.npz"
    assert not (tmp_path / "out").exists()


def test_the_first_experiment_has_90000_reducts():
    command, trials = import_module("paper_multiview"), import_module("papers.multiview_trials")
    sizes = [len(set(axis)) for axis in (command.TABLES, command.RADII, command.NOISE)]
    assert np.prod(sizes) * len(trials.MEASURES) * trials.FOLDS * 5 == 90_000


def test_stabilities_compare_noise_levels_and_folds():
    runs = pd.DataFrame(
        [
            (0, 5, [1, 1, 0, 0], [0, 1]),
            (0, 15, [1, 0, 0, 0], [0, 1]),
            (1, 5, [1, 1], [1, 2]),
            (1, 15, [0, 0], [0, 1]),
        ],
        columns=["round", "noise", "hits", "features"],
    ).assign(table="t", method="m", measure="quality", radius=0.1, width=4)
    scored = import_module("papers.multiview_report").scored(runs)
    assert scored["accuracy"].tolist() == [50, 25, 100, 0]
    assert scored["stability"].tolist() == [75, 75, 0, 0]
    assert scored["jaccard"].tolist() == pytest.approx([1 / 3, 1, 1 / 3, 1])


def test_a_rival_keeps_its_best_form_on_each_table():
    results = pd.DataFrame(
        [("a", "R: 1", 60), ("a", "R: 2", 70), ("b", "R: 1", 90), ("b", "R: 2", 80), ("b", "S", 5)],
        columns=["table", "method", "accuracy"],
    )
    kept = import_module("paper_metric").best_forms(results)[["table", "method", "accuracy"]]
    assert kept.to_numpy().tolist() == [["a", "R", 70], ["b", "R", 90], ["b", "S", 5]]


def test_a_lead_has_students_interval():
    # The standard error is 1 / sqrt(3), and t is 4.303 at two degrees of freedom.
    assert import_module("papers.output").lead(pd.Series([1.0, 2.0, 3.0])) == "+2.0 ± 2.5"
