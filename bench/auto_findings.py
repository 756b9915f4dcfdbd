"""False alarms: how often each finding is made on clean tables with random labels."""

import warnings
from collections import Counter

import numpy as np
from common import data_folder, few_label_draws, table_names

from fewlabel import AutoClassifier
from fewlabel._auto.findings.registry import FINDINGS

if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    folder, found, warned, n_fits, covered = data_folder(__doc__), Counter(), Counter(), 0, []
    for name in table_names(folder):
        for X, y, given in few_label_draws(folder, name, [3, 10] * 3):
            model, n_fits = AutoClassifier().fit(X, given), n_fits + 1
            found.update(type(finding) for finding in model.findings_)
            warned.update(type(finding) for finding in model.findings_ if finding.warns)
            table = model.assessment_.by_class()
            shares = np.bincount(y[given < 0], minlength=len(table)) / np.sum(given < 0)
            covered.append(
                np.mean((table["share_low"] <= shares) & (shares <= table["share_high"]))
            )
    print(f"Of {n_fits} fits, found and warned:")
    for kind in FINDINGS:
        print(f"{kind.__name__:20}{found[kind]:5}{warned[kind]:5}")
    print(f"The intervals of the class shares cover {np.mean(covered):.0%}.")
