"""Arguments and exit codes. Commands are imported late, so that ``--help`` is instant."""

import argparse
import gc
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, NoReturn

from fewlabel._cli.messages import say, warnings_said, with_flags
from fewlabel._cli.reading_options import add_reading_options
from fewlabel._methods import METHODS, PREPROCESSORS, VARIANTS


class _Once(argparse.Action):
    """argparse would keep the last value, and drop the others without a word."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        given = vars(options).setdefault("given", {})
        if given.setdefault(self.dest, value) != value:
            parser.error(f"{flag} takes one value, but got both '{given[self.dest]}' and '{value}'")
        setattr(options, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any):
        super().__init__(**settings)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"fewlabel: error: {message}. See '{self.prog} --help'.\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("fewlabel", import_module("fewlabel").__version__)
        parser.exit()


def _add_method(parser: argparse.ArgumentParser) -> None:
    choices = "; ".join(f"{name}: {method.summary}" for name, method in METHODS.items())
    parser.add_argument(
        "--method", choices=METHODS, default="auto", help=f"{choices} (default: %(default)s)"
    )
    parser.add_argument(
        "--variant",
        choices=VARIANTS,
        help="for multiview and subspace: the paper's form (the default), or ours for wide tables",
    )


def _add_preprocess(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--preprocess",
        choices=PREPROCESSORS,
        help="what the table holds, which decides whether logs are taken and rows scaled to one "
        f"depth; auto tells that from the values (default: {default})",
    )
    parser.add_argument(
        "--covariate",
        action="append",
        metavar="COL",
        help="a feature of another kind than the rest, such as an age beside genes; repeatable "
        "(default: tell them from the values; '' says there are none)",
    )


def _add_excel(parser: argparse.ArgumentParser, more: str = "") -> None:
    parser.add_argument(
        "--excel", action="store_true", help=f"write CSV whose accents Excel reads right{more}"
    )


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no share between 0 and 1, such as 0.05")
    return share


def _add_max_error(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-error",
        type=_share,
        default=0.05,
        metavar="SHARE",
        help="the share of the accepted labels that may be wrong (default: %(default)s)",
    )


def _size(text: str) -> int | str:
    if text != "auto" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number nor 'auto'")
    return text if text == "auto" else int(text)


def _address(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the address is empty")
    return text.strip()


def _add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        type=_address,
        metavar="ADDRESS",
        help="spread the work over the Dask cluster whose scheduler is at tcp://HOST:PORT",
    )


def _add_labelling_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder for the results"
    )
    _add_excel(parser, ", and the results as one workbook too")
    _add_method(parser)
    _add_preprocess(parser, "auto for --method auto, and none for the others")
    parser.add_argument(
        "--priors",
        action="append",
        metavar="CLASS=SHARE,...",
        help="each class's share of the blank rows, if you know it; repeatable",
    )
    _add_max_error(parser)
    _add_scheduler(parser)
    parser.add_argument(
        "--markers",
        type=Path,
        metavar="FILE",
        help="a table with the columns class and feature; a feature that ends in - is low",
    )
    parser.add_argument(
        "--hierarchy",
        type=Path,
        metavar="FILE",
        help="a table with the columns parent and child; a parent then stands for its children",
    )
    add_reading_options(parser, hints=True)


def _add_review_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the review")
    group.add_argument(
        "--show",
        action="append",
        default=[],
        metavar="COL",
        help="a column to show beside each row and on the map, and not to learn from; repeatable",
    )
    pictures = group.add_mutually_exclusive_group()
    pictures.add_argument(
        "--images", metavar="COL", help="the column of image files, from the table's folder"
    )
    pictures.add_argument(
        "--image-shape", metavar="HxW", help="show the features as pixels, as in 8x8 or 8x8x3"
    )
    group.add_argument(
        "--embedding",
        metavar="NAME",
        help="the map's places: a key of obsm, or the columns NAME_1 and NAME_2 (default: the "
        "file's UMAP or t-SNE, if it has one; '' makes a new one)",
    )
    group.add_argument("--budget", type=int, metavar="N", help="the most answers to ask for")
    group.add_argument(
        "--confidence",
        type=_share,
        default=0.9,
        metavar="SHARE",
        help="the least chance that the proof is true (default: %(default)s)",
    )
    group.add_argument("--port", type=int, default=0, metavar="N", help="(default: a free one)")
    group.add_argument("--no-browser", action="store_true", help="only print the page's address")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="fewlabel",
        description="Fill in blank and ambiguous labels, and find the features that matter.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    demo = command("demo", "label a real table from a few labels, and from none to a proven error")
    demo.add_argument("--out", type=Path, metavar="DIR", help="keep the table and results here")
    demo.add_argument(
        "--table",
        choices=["wine", "digits"],
        default="wine",
        help="178 wines, or 1,797 handwritten digits (default: %(default)s)",
    )
    demo.add_argument(
        "--seed", type=int, default=0, metavar="N", help="which rows are drawn (default: 0)"
    )
    _add_method(demo)

    review = command("review", "answer in your browser until a table's error is proven")
    _add_labelling_options(review)
    _add_review_options(review)

    label = command("label", "label a table's rows; write the labels, features, model and report")
    _add_labelling_options(label)

    select = command("select", "print the features that matter, as CSV")
    select.add_argument(
        "-k", type=int, metavar="N", help="how many (default: 30, or a third of them if fewer)"
    )
    _add_excel(select)
    _add_preprocess(select, "auto")
    _add_scheduler(select)
    add_reading_options(select)

    panel = command("panel", "choose and test a few markers that diagnose by themselves")
    panel.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder for the results"
    )
    panel.add_argument(
        "--size",
        "-k",
        type=_size,
        default=10,
        metavar="N",
        help="how many features to measure, or auto for as few as suffice (default: %(default)s)",
    )
    panel.add_argument(
        "--search",
        choices=["ridge", "pearson", "reduct"],
        default="ridge",
        help="how to find them (default: %(default)s)",
    )
    _add_excel(panel)
    _add_preprocess(panel, "auto")
    add_reading_options(panel)

    predict = command("predict", "print labels for new rows from a saved model, as CSV")
    predict.add_argument("model", type=Path, metavar="MODEL", help="a model.npz or a panel.npz")
    predict.add_argument(
        "--out", type=Path, metavar="FILE", help="write the labels to this .csv or .xlsx file"
    )
    _add_excel(predict)
    _add_max_error(predict)
    add_reading_options(predict, labels=False)

    explain = command("explain", "say why some rows got their labels")
    audit = command("audit", "print a random sample of rows for you to check, as CSV")
    confirm = command("confirm", "print the accuracy that a checked sample shows")
    for reader in (explain, audit, confirm):
        reader.add_argument("results", type=Path, metavar="RESULTS", help="the --out of 'label'")
    explain.add_argument("ids", nargs="+", metavar="ID", help="a row's id, as in labels.csv")
    audit.add_argument("-n", type=int, default=50, help="how many (default: %(default)s)")
    _add_excel(audit)
    confirm.add_argument("file", type=Path, metavar="FILE", help="the sample, filled in")
    confirm.add_argument("--encoding", metavar="NAME", help="(default: utf-8)")
    for sampler in (audit, confirm):
        sampler.add_argument(
            "--max-error",
            type=_share,
            metavar="SHARE",
            help="sample only the rows that are accepted at this error (default: all blank rows)",
        )

    compare = command("compare", "cross-validate the methods side by side on a table")
    _add_scheduler(compare)
    add_reading_options(compare, batch=False)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    is_own_process = arguments is None
    arguments = sys.argv[1:] if arguments is None else arguments
    options = build_parser().parse_args(arguments, argparse.Namespace(arguments=arguments))
    try:
        with _stops_raised(), warnings_said(), _workplace(getattr(options, "scheduler", None)):
            with _without_collections() if is_own_process else nullcontext():
                command = import_module(f"fewlabel._cli.{options.command}")
            command.run(options)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else error)
    except ValueError as error:
        return _fail(with_flags(error))
    except MemoryError:
        return _fail("There is not enough memory for this table. Use fewer rows or columns.")
    except KeyboardInterrupt as stop:
        say("fewlabel: interrupted")
        return 128 + (stop.args[0] if isinstance(stop, _Stop) else signal.SIGINT)
    return 0


@contextmanager
def _without_collections() -> Iterator[None]:
    """What imports create lasts, so looking through it for garbage only slows the start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class _Stop(KeyboardInterrupt):
    """Holds the number of a signal."""


@contextmanager
def _stops_raised() -> Iterator[None]:
    """Let ``kill`` and a closed terminal clear up as Ctrl-C does."""

    def stop(number: int, _: object) -> None:
        raise _Stop(number)

    with ExitStack() as restore:
        for number in (signal.SIGTERM, signal.SIGHUP):
            # nohup has its own idea, and only the main thread may set a handler.
            if signal.getsignal(number) == signal.SIG_DFL and current_thread() is main_thread():
                restore.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _workplace(scheduler: str | None) -> AbstractContextManager[None]:
    if scheduler is None:
        return nullcontext()
    from fewlabel._cli.scheduler import on_cluster

    return on_cluster(scheduler)


def _fail(cause: object) -> int:
    say("fewlabel: error: " + " ".join(str(cause).splitlines()))
    return 2
