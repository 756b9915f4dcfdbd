"""Writes all that ``fewlabel label`` writes, with the loop's own labels."""

from collections.abc import Callable
from dataclasses import dataclass

from fewlabel._auto.loop import LabellingLoop, resumed
from fewlabel._base.types import Floats
from fewlabel._io.output import csv_text, write_files
from fewlabel._report.queues import N_QUEUED
from fewlabel._report.run import Run
from fewlabel._results.folder import Outputs, describe_outputs, output_names
from fewlabel._results.rankings import RANKINGS
from fewlabel._review.answers_file import AnswersFile
from fewlabel._review.features import feature_names
from fewlabel._review.job import Job
from fewlabel._review.work import Work

_OUT_OF_DATE = "out-of-date"


@dataclass(frozen=True)
class ResultFiles:
    job: Job
    answers: AnswersFile
    places: Floats
    say: Callable[[str], None]

    def write(self, work: Work) -> list[str]:
        """Return what the user was told."""
        if len(work.names_in_use) > 1 and work.policy.given.can_teach:
            sentences = _write_all(self.job, self.answers, self.places, work)
        else:
            sentences = self._write_labels(resumed(work.policy))
        for sentence in sentences:
            self.say(sentence)
        return sentences

    def withdraw(self) -> None:
        """A correction may refute them, and nobody must take them for proven then."""
        folder = self.job.folder
        if names := [name for name in output_names(True) if (folder / name).exists()]:
            (folder / _OUT_OF_DATE).mkdir(exist_ok=True)
            for name in names:
                (folder / name).replace(folder / _OUT_OF_DATE / name)
            self.say(f"The results are out of date, and were moved to {folder / _OUT_OF_DATE}.")

    def _write_labels(self, loop: LabellingLoop) -> list[str]:
        why = "since a model needs two classes or more"
        if not loop.done:
            return [str(loop), f"No results were written, {why}."]
        self.withdraw()
        lines = [
            (name, label, "yes") for name, label in zip(self.job.ids, loop.labels, strict=True)
        ]
        text = csv_text(["id", "label", "accepted"], lines, self.job.excel)
        write_files(self.job.folder, {"labels.csv": text})
        return [str(loop), f"Wrote only labels.csv in {self.job.folder}, {why}."]


def _write_all(job: Job, answers: AnswersFile, places: Floats, work: Work) -> list[str]:
    policy, loop = work.policy, resumed(work.policy)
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
