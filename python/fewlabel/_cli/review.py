"""``fewlabel review``."""

from argparse import Namespace
from dataclasses import replace

from fewlabel._auto.loop import LabellingLoop
from fewlabel._base.wording import listed
from fewlabel._cli.first_rows import warn_of_text_columns
from fewlabel._cli.messages import say, warnings_said, with_flags
from fewlabel._cli.next_round import next_round
from fewlabel._cli.reading import (
    describe_batches,
    describe_cells,
    input_paths,
    read_class_lists,
    read_covariates,
    read_input,
)
from fewlabel._io.output import check_folder
from fewlabel._io.table.read import Table
from fewlabel._io.workbook import check_workbook
from fewlabel._results.folder import output_names, refuse_stale_workbook
from fewlabel._review.job import Job
from fewlabel._review.pictures import ImageFiles, read_shape
from fewlabel._review.running import reserved, run_review
from fewlabel._review.store import ANSWERS


def run(options: Namespace) -> None:
    _refuse_other_methods(options)
    names = [*output_names(options.excel), ANSWERS]
    check_folder(options.out, names, input_paths(options))
    refuse_stale_workbook(options.out, options.excel)
    with reserved(options.out, options.port) as server:
        with warnings_said() as warned:
            shown = [*options.show, *filter(None, [options.images])]
            reading = Namespace(**vars(options) | {"show": shown})
            table = read_input(reading, stays_on_disk=True, may_lack_labels=True)
            warn_of_text_columns(options, table, "--target, --hints or --show")
            job, loop = _job(options, table), _loop(options, table)
        run_review(loop, replace(job, warnings=warned), server, not options.no_browser, say)


def _refuse_other_methods(options: Namespace) -> None:
    for name in "method", "variant", "priors":
        if getattr(options, name) not in (None, "auto"):
            raise ValueError(
                "A review learns with the default method, and finds the classes' shares itself. "
                f"Leave out --{name}. You can use it afterwards, with 'fewlabel label --labels "
                f"{options.out / ANSWERS}'."
            )


def _loop(options: Namespace, table: Table) -> LabellingLoop:
    markers, hierarchy = read_class_lists(options, table)
    return LabellingLoop(
        table.X,
        table.y,
        options.max_error,
        options.confidence,
        options.budget,
        groups=table.groups,
        batch=table.batch,
        targeted=table.targeted,
        covariates=read_covariates(options, table),
        hints=table.hints,
        markers=markers,
        hierarchy=hierarchy,
        preprocessor=options.preprocess or "auto",
    )


def _job(options: Namespace, table: Table) -> Job:
    extras, images = table.extras, None
    assert extras is not None
    if options.excel:
        check_workbook(len(table.ids), 0, [*table.ids, *table.X.columns])
    if extras.left_out:
        say(f"Only shown, and not learned from: {listed(list(extras.left_out.values()), 8)}.")
    if extras.embedding:
        say(f"The map is the file's own, from {extras.embedding.name}.")
    if options.images:
        images = ImageFiles.of(extras.shown[options.images], options.file.parent)
    shown = {name: extras.shown[name] for name in options.show}
    if table.groups and options.group != options.id:
        shown = {options.group: table.groups} | shown
    design = {name: cells for name, cells in (table.design or {}).items() if name != options.hints}
    return Job(
        folder=options.out,
        source=options.file.name,
        command=["fewlabel", *options.arguments],
        ids=table.ids,
        labels=next_round(options, table),
        shown=shown,
        mapped=extras.clusters | shown | design,
        embedding=extras.embedding,
        images=images,
        image_shape=options.image_shape and read_shape(options.image_shape),
        excel=options.excel,
        notes=[*describe_cells(table.X), *describe_batches(table)],
        reworded=with_flags,
    )
