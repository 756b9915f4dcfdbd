import numpy as np


def test_the_error_models_cases_hold_blank_rows_and_new_ones(tmp_path):
    from error_cases import cases_of

    y = np.arange(150) % 2
    np.savez(tmp_path / "t.npz", X=np.random.default_rng(0).normal(3 * y, size=(5, 150)).T, y=y)
    cases = {case.kind: case for case in cases_of(tmp_path / "t.npz")}
    for kind in "random", "new rows":
        assert np.mean(cases[kind].predictions().codes == cases[kind].truth) > 0.9
