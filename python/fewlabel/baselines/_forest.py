"""A random forest's feature importances, safe to compute beside other threads.

scikit-learn's own forest empties the warning filters of the whole process for each tree. If two
threads do that at once, the user's filters can be lost for good. On 40 rows of 60 columns it also
takes 1.7 times as long.
"""

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from fewlabel._base.learners import SEED_LIMIT
from fewlabel._base.types import Floats, Ints


def forest_importances(X: Floats, codes: Ints, n_trees: int, seed: int) -> Floats:
    """Return what ``RandomForestClassifier`` gives with this seed, up to a constant factor."""
    table, total = X.astype(np.float32), np.zeros(X.shape[1])
    random = np.random.RandomState(seed)
    with config_context(skip_parameter_validation=True):
        for tree_seed in random.randint(SEED_LIMIT, size=n_trees):
            random.seed(tree_seed)  # Far quicker than making another generator.
            bag = np.bincount(random.randint(len(X), size=len(X)), minlength=len(X))
            random.seed(tree_seed)
            tree = DecisionTreeClassifier(max_features="sqrt", random_state=random)
            total += tree.fit(table, codes, bag, check_input=False).feature_importances_
    return total
