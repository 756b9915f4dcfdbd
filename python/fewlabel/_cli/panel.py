"""``fewlabel panel``."""

import sys
from argparse import Namespace

from fewlabel._auto.panel import Panel
from fewlabel._base.validation import check_count
from fewlabel._base.wording import listed
from fewlabel._cli.messages import say, warnings_said, with_overruling
from fewlabel._cli.reading import input_paths, read_covariates, read_input
from fewlabel._io.output import check_folder, write_files
from fewlabel._results.panel_files import NAMES, describe_confirmed, panel_files


def run(options: Namespace) -> None:
    if options.size != "auto":
        check_count("--size", options.size)
    check_folder(options.out, NAMES, input_paths(options))
    with warnings_said() as warned:
        table = read_input(options, stays_on_disk=True)
        panel = Panel(
            options.size,
            search=options.search,
            preprocessor=options.preprocess or "auto",
            verbose=sys.stderr.isatty(),
        )
        design = table.groups, table.batch, read_covariates(options, table)
        panel.fit(table.X, table.y, *design, targeted=table.targeted)
        features = list(panel.markers_["feature"])
        say(with_overruling(panel.preprocessing_))
        say(f"The panel measures {listed(features, len(features))}.")
        say(panel.assessment_)
        say(describe_confirmed(panel.markers_))
        facts = options.file.name, ["fewlabel", *options.arguments], warned, options.excel
        write_files(
            options.out, panel_files(panel.set_params(verbose=False), table.X, table.y, *facts)
        )
    say(f"Wrote panel.html, panel.npz, and the panel's tables and figures in {options.out}.")
