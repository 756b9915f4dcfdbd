"""The top of the page: how far to trust the labels."""

import numpy as np

from fewlabel._auto.assessment import Assessment, percent
from fewlabel._auto.classifier import AutoClassifier
from fewlabel._base.wording import counted
from fewlabel._report.markup import Html, tag
from fewlabel._report.run import Run


def verdict(run: Run) -> Html:
    if isinstance(run.model, AutoClassifier):
        advice = run.model.assessment_.advice()
        parts = _estimate(run.model.assessment_, advice)
        is_doubtful = bool(advice)
    else:
        parts, is_doubtful = _no_estimate(run.method), True
    if n_far := int(np.sum(getattr(run.model, "unsupported_", 0))):
        warning = tag("strong", f"The labels say little about {counted(n_far, 'row')}.")
        reason = (
            " A row that is far from every labelled row, or has many more gaps, gets only a guess. "
            "It may be of a class that you have not named. In labels.csv, such a row has “yes” "
            "under “unsupported”."
        )
        parts.append(tag("p", warning, reason))
    mood = "doubtful" if is_doubtful else "estimated"
    return tag("section", tag("h2", "Can I trust the labels?"), *parts, id="verdict", class_=mood)


def _estimate(assessment: Assessment, advice: str) -> list[Html]:
    low, high = map(percent, assessment.interval)
    rows = f"the {assessment.n_blank:,} blank rows" if assessment.n_blank > 1 else "rows like these"
    expectation = f"Expect about {percent(assessment.accuracy)} of {rows} to get the right label."
    interval = f"The true share is probably between {low} and {high} (a 90% interval)."
    if not assessment.n_blank:
        interval += " No row was blank, so these figures are for new rows."
    shares = {
        "This run": assessment.accuracy,
        "A standard method (logistic regression on the labelled rows alone)": (
            assessment.baseline_accuracy
        ),
        "Guessing the commonest class": assessment.chance_accuracy,
    }
    return [
        tag("p", advice or expectation, class_="headline"),
        tag("p", f"{expectation} {interval}" if advice else interval),
        *(_bar(name, share) for name, share in shares.items()),
        tag(
            "p",
            f"These are estimates from your {assessment.n_labelled:,} labelled rows. They suppose "
            "that those rows are a fair sample of the table. If you labelled only the clear cases, "
            "expect less.",
        ),
    ]


def _bar(name: str, share: float) -> Html:
    track = tag("div", tag("div", style=f"width:{share:.1%}"), class_="track")
    return tag("div", tag("span", name), tag("b", percent(share)), track, class_="bar")


def _no_estimate(method: str) -> list[Html]:
    return [
        tag("p", f"The {method} method gives no estimate of its accuracy.", class_="headline"),
        tag(
            "p",
            "Its confidences are not calibrated: 90% does not mean right nine times in ten. Run ",
            tag("code", "fewlabel compare"),
            " on this table to measure it against the baseline, a standard method (logistic "
            "regression) that uses the labelled rows alone.",
        ),
    ]
