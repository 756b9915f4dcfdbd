"""Fits the constants of the error model, and says how its promises hold on tables left out.

It fits them three times, each time without a third of the tables, which it then judges. Last it
fits them to all tables, and prints them. It needs PyTorch, for the slopes.
"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import torch
from common import data_folder
from error_cases import Case, cases_of
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from fewlabel._auto.trust import error_model as model
from fewlabel._auto.trust import new_rows, regions

FOLDS = 3
# How much each kind of run counts in the sharpness, if not 1.
WEIGHTS = {"no signal": 0.5, "own member": 0.5, "wrong labels": 0.5, "batch not named": 0.5}
WEIGHTS |= {"new batch": 0.5, "new batch, a class unseen": 0.3}
WEIGHTS |= {f"new batch, not named{more}": 0 for more in ("", ", a class unseen")}  # Untested.
# Labelling misses a class less often than this supposes, but that is the worst fault.
WEIGHT_OF_A_MISSED_CLASS = 3
WORTH_OF_A_ROW = 0.45  # A run's rows share more than the model knows.
PULL = 0.003  # Of each effect towards 0.
N_ROWS, N_TESTS = 100, 60
GRID, TABLE = torch.linspace(-4.5, 2.5, 29), torch.linspace(-7, 5, 49)
EFFECTS = "CENTRE", "LOG_WIDTH", "LOG_ODDS_OF_NOTHING", "ROW_EFFECTS"
UNTUNED = "features kept"  # Too few tables have gaps.


def fit_chance(effects: dict[str, float], samples: list[tuple[dict, np.ndarray, float]]) -> None:
    """A sample holds the traits of some rows, whether they are of no named class, and a weight."""
    names = [name for name in effects if name != "always"]
    X = np.vstack([np.transpose([traits[name] for name in names]) for traits, _, _ in samples])
    y = np.concatenate([unnamed for _, unnamed, _ in samples])
    weights = np.concatenate([np.full(len(rows), one / len(rows)) for _, rows, one in samples])
    found = LogisticRegression(C=10).fit(X, y, weights)
    values = np.r_[found.intercept_, found.coef_[0]].round(2).tolist()
    effects.update(zip(["always", *names], values, strict=True))


def fit_support(cases: list[Case]) -> None:
    own = [case for case in cases if not case.is_new and case.kind != "no signal"]
    samples = []
    for case in own:
        traits = {name: case.near @ values for name, values in case.regions.traits.items()}
        weight = WEIGHT_OF_A_MISSED_CLASS if case.kind == "a class unlabelled" else 1
        samples.append((traits, case.truth < 0, weight))
    fit_chance(regions.EFFECTS, samples)
    samples = [(case.support.traits, case.truth < 0, 1) for case in cases if case.is_new]
    fit_chance(new_rows.EFFECTS, samples)


def packed(scores: np.ndarray, traits: dict, rows: np.ndarray, size: int, *by_row) -> list:
    """Return ``size`` rows' traits and log odds of a miss at each sharpness. Padding has zeros."""
    gaps = np.sort(scores[rows].max(axis=1, keepdims=True) - scores[rows])[:, 1:]
    log_odds = logsumexp(-TABLE.exp().numpy()[:, None] * gaps[:, None], axis=2).clip(-20)
    traits, usual = model.with_sureness(scores, traits), np.zeros(len(scores))
    values = np.transpose([traits.get(name, usual)[rows] for name in model.ROW_EFFECTS])
    parts = values, log_odds, *by_row
    return [np.r_[part, np.zeros((size - len(rows), *part.shape[1:]))] for part in parts]


def tensors(case: Case) -> list:
    found, tests, random = case.predictions(), case.tests, np.random.default_rng(0)
    # Unnamed classes have their own model, but in a new batch they also make the rows less sure.
    is_judged = (case.truth >= 0) | case.support.traits.get("new batch", False)
    rows = np.flatnonzero(is_judged & ~found.support.unsupported)
    # The surest rows matter most, so they are taken oftener.
    ranks = found.if_named[rows].max(axis=1).argsort().argsort() / max(len(rows), 1)
    rows = rows[np.argsort(random.exponential(size=len(rows)) / (1 + (ranks > 0.6)))[:N_ROWS]]
    codes = case.scores[rows].argmax(axis=1)
    units = rows if case.subjects is None else case.subjects[rows] * 1000 + codes
    worth = 1 / (units[:, None] == units).sum(axis=1)
    asked = packed(case.scores, case.support.traits, rows, N_ROWS, worth, codes == case.truth[rows])
    some = random.permutation(np.flatnonzero(tests.worth))[:N_TESTS]
    worth = tests.worth[some] * tests.worth.sum() / (tests.worth[some].sum() + 1e-9)
    known = (
        worth,
        tests.hits[some],
        tests.candidates[some].sum(axis=1) > 1,
        tests.plausibility[some],
    )
    return [*asked, *packed(tests.scores, tests.traits, some, N_TESTS, *known)]


def bell(centre: torch.Tensor | float, width: torch.Tensor | float) -> torch.Tensor:
    return torch.softmax(-(((GRID - centre) / width) ** 2) / 2, -1)


def fit_sharpness(cases: list[Case]) -> None:
    """Make the blank rows' hits likeliest, given the tests. It mirrors ``ErrorModel``."""
    data = [
        torch.tensor(np.array(part), dtype=torch.float32)
        for part in zip(*map(tensors, cases), strict=True)
    ]
    *asked, row_worth, right = data[:4]
    *tested, test_worth, hits, ambiguous, plausibility = data[4:]
    traits = pd.DataFrame([{"always": 1, **case.traits} for case in cases])
    weights = torch.tensor([WEIGHTS.get(case.kind, 1.0) for case in cases])
    weights /= 1 + torch.tensor([case.is_new for case in cases])  # They come in pairs.
    effects = {name: torch.tensor([*getattr(model, name).values()]) for name in EFFECTS}
    shares = torch.tensor([model.WORTH_OF_A_TEST, model.LUCKY_HITS]).logit()
    is_tuned = torch.tensor([name != UNTUNED for name in model.ROW_EFFECTS])
    wrong, prior_of_wrong = torch.tensor([*model.WRONG_LABELS.items()]).T[:, :, None, None, None]

    def of_fit(name: str) -> torch.Tensor:
        values = torch.tensor(traits[list(getattr(model, name))].to_numpy(np.float32))
        return (values @ effects[name])[:, None]

    def chance_right(values: torch.Tensor, log_odds: torch.Tensor) -> torch.Tensor:
        own = torch.where(is_tuned, effects["ROW_EFFECTS"], effects["ROW_EFFECTS"].detach())
        at = (GRID + (values @ own)[..., None] - TABLE[0]) / (TABLE[1] - TABLE[0])
        at = at.clamp(0, len(TABLE) - 1.001)
        ends = log_odds.gather(2, at.long()), log_odds.gather(2, at.long() + 1)
        return (1 - model.SLIPS) * torch.sigmoid(-torch.lerp(*ends, at.frac()))

    def fit_of(
        hit: torch.Tensor, if_hit: torch.Tensor, if_not: torch.Tensor, worth: torch.Tensor
    ) -> torch.Tensor:
        return (worth[..., None] * torch.where(hit[..., None] > 0, if_hit, if_not).log()).sum(-2)

    def loss() -> torch.Tensor:
        usual = bell(of_fit("CENTRE"), model.LEAST_WIDTH + of_fit("LOG_WIDTH").exp())
        prior = torch.lerp(usual, bell(*model.NOTHING), of_fit("LOG_ODDS_OF_NOTHING").sigmoid())
        worth, hit = shares[0].sigmoid() * test_worth, chance_right(*tested)
        worth = worth / (1 + worth.sum(1, keepdim=True) / model.MOST_TESTS)
        missed = (1 - hit) * (1 - shares[1].sigmoid() * ambiguous[..., None])
        if_missed = (1 - wrong) * missed * plausibility[..., None] + wrong * (1 - missed)
        by_wrong = (
            fit_of(hits, (1 - wrong) * (1 - missed), if_missed, worth)
            + prior_of_wrong[..., 0].log()
        )
        belief, chance = (prior + 1e-12).log() + by_wrong.logsumexp(0), chance_right(*asked)
        fits = belief.log_softmax(1) + fit_of(right, chance, 1 - chance, WORTH_OF_A_ROW * row_worth)
        pull = PULL * sum((effects[name][1:] ** 2).sum() for name in EFFECTS[:3])
        optimiser.zero_grad()
        (total := pull - weights @ fits.logsumexp(1) / weights.sum()).backward()
        return total

    tuned = [values.requires_grad_() for values in (*effects.values(), shares)]
    optimiser = torch.optim.LBFGS(tuned, max_iter=40, line_search_fn="strong_wolfe")
    optimiser.step(loss)
    for name, values in effects.items():
        constants = getattr(model, name)
        constants.update(zip(constants, np.round(values.tolist(), 2).tolist(), strict=True))
    model.WORTH_OF_A_TEST, model.LUCKY_HITS = np.round(shares.sigmoid().tolist(), 2).tolist()


def outcome(case: Case) -> dict:
    found = case.predictions()
    right, least = found.codes == case.truth, found.least_errors()
    accuracy = np.mean(found.if_named.max(axis=1) * found.named)
    low, high = np.quantile(1 - found.wrong.mean(axis=1), [0.05, 0.95])
    figures = {"table": case.table, "kind": case.kind}
    for limit in 0.05, 0.01, 0.15:
        taken = least <= limit
        figures[f"takes at {limit}"] = taken.mean()
        figures[f"broken at {limit}"] = (
            float(np.mean(~right[taken]) > limit) if taken.any() else np.nan
        )
    return figures | {
        "too high": accuracy - right.mean(),
        "off": abs(accuracy - right.mean()),
        "inside": min(low, accuracy) <= right.mean() <= max(high, accuracy),
        "width": high - low,
    }


def print_outcomes(outcomes: list[dict]) -> None:
    by_kind = pd.DataFrame(outcomes).drop(columns="table").groupby("kind")
    table = (100 * by_kind.mean().astype(float)).round(1).assign(runs=by_kind.size())
    print(table.to_string())


def print_constants() -> None:
    print(f"regions.EFFECTS = {regions.EFFECTS}\nnew_rows.EFFECTS = {new_rows.EFFECTS}")
    for name in *EFFECTS, "WORTH_OF_A_TEST", "LUCKY_HITS":
        print(name, "=", getattr(model, name))


def tune(cases: list[Case]) -> None:
    fit_support(cases)
    fit_sharpness(cases)


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        tables = list(pool.map(cases_of, sorted(data_folder(__doc__).glob("*.npz"))))
    left_out = []
    for fold in range(FOLDS):
        tune([case for at, cases in enumerate(tables) if at % FOLDS != fold for case in cases])
        left_out += [outcome(case) for cases in tables[fold::FOLDS] for case in cases]
    print_outcomes(left_out)
    tune([case for cases in tables for case in cases])
    print_constants()
