"""The options that say how to read a table. Nothing heavy is imported, for ``--help``."""

from argparse import ArgumentParser
from pathlib import Path


def add_reading_options(
    parser: ArgumentParser, *, labels: bool = True, batch: bool = True, hints: bool = False
) -> None:
    """Add FILE and its options. Without ``labels``, leave out those that only training needs."""
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="CSV, TSV, a workbook, Parquet, Feather, .h5ad, .zarr, a 10x folder or .h5, .mtx, a "
        "GEO series matrix, GCT, BIOM, FCS, ARFF, libsvm, .mat or .npz",
    )
    add = parser.add_argument_group("reading the file").add_argument
    if labels:
        add("--target", metavar="COL", help="the column of labels: A, or A|B, or empty")
    add("--id", metavar="COL", help="the rows' names (default: number them from 1)")
    if batch:
        add(
            "--batch",
            action="append",
            default=[],
            metavar="COL",
            help="each row's run or site, whose effect is removed; repeatable",
        )
    if labels:
        add("--group", metavar="COL", help="each row's subject, if a patient has several rows")
    if hints:
        add(
            "--hints",
            metavar="COL",
            help="a guessed class, such as a cluster's name; it only teaches",
        )
    add("--drop", action="append", default=[], metavar="COL", help="ignore a column; repeatable")
    if labels:
        add(
            "--categorical",
            action="append",
            metavar="COL",
            help="take a column as categories, even if it holds numbers; repeatable",
        )
        add("--labels", type=Path, metavar="FILE", help="a sample sheet with ids, or a CLS file")
        add(
            "--unlabeled", metavar="TEXT", help="what marks a blank label, in place of ?, NA and -1"
        )
        add("--separator", metavar="TEXT", help="what parts candidates (default: |)")
    add("--no-header", action="store_true", help="there are no names: call the columns 1, 2, ...")
    add("--features-in-rows", action="store_true", help="each column is a sample")
    add("--sheet", metavar="NAME", help="the workbook's sheet (default: the first that fits)")
    add("--layer", metavar="NAME", help="the layer of an .h5ad file, or raw (default: its X)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if it is unclear")
    add("--encoding", metavar="NAME", help="the text encoding (default: utf-8)")
    parser.set_defaults(target=None, categorical=[], labels=None, unlabeled=None, separator="|")
