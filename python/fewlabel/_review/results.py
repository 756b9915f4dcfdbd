"""Writes all that ``fewlabel label`` writes, with the loop's own labels."""

from fewlabel._auto.loop import resumed
from fewlabel._base.types import Floats
from fewlabel._report.queues import N_QUEUED
from fewlabel._report.run import Run
from fewlabel._results.folder import Outputs, describe_outputs
from fewlabel._results.rankings import RANKINGS
from fewlabel._review.answers_file import AnswersFile
from fewlabel._review.features import feature_names
from fewlabel._review.job import Job
from fewlabel._review.work import Work


def write_results(job: Job, answers: AnswersFile, places: Floats, work: Work) -> list[str]:
    """Return what to tell the user."""
    policy, loop = work.policy, resumed(work.policy)
    if len(work.names_in_use) < 2 or not policy.given.can_teach:
        return [str(loop), "No results were written, since they need two classes or more."]
    model, analysis = policy.analysed()
    results, proven = model.results(max_error=policy.max_error), loop.proven
    # With less than that, the model's own estimate says more.
    is_proven = bool(work.progress.evidence.any() and 2 * proven.sum() >= len(proven)) or loop.done
    if is_proven:
        results = results.assign(accepted=proven)
    if is_proven and "safe_label" in results:
        results["safe_label"] = results["safe_label"].mask(proven, results["label"].astype(str))
    names, later = feature_names(policy.setup), answers.next_round(work)
    ranking = RANKINGS["stability"](analysis, names)
    found = {job.reworded(one.describe(job.ids)): one.warns for one in model.findings_}
    warned = [text for text, warns in found.items() if warns]
    run = Run(
        source=job.source,
        command=job.command,
        method="auto",
        feature_names=names,
        ids=job.ids,
        model=model,
        analysis=analysis,
        results=results,
        next_round=later,
        features=ranking.features,
        feature_column=ranking.measure,
        stability=ranking.stability,
        beats_guessing=ranking.beats_guessing or is_proven,
        suggestions=model.suggest(N_QUEUED).tolist(),
        notes=[*job.notes, model.preprocessing_],
        warnings=[*job.warnings, *warned],
        findings=[str(loop)] * (not is_proven) + [text for text in found if text not in warned],
        max_error=policy.max_error,
        proof=str(loop) if is_proven else None,
        places=places,
        embedding_name=job.embedding.name if job.embedding else None,
    )
    Outputs.of(run, later.given).write(job.folder, job.excel)
    return [str(loop), describe_outputs(job.folder, job.excel), *found]
