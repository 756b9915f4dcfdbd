"""The usual headings of a column that names samples, and of one that names features."""

import re

_OF_FEATURES = re.compile(
    r"(hugo|hgnc|ensembl|entrez|majority|pg|row)?"
    r"(gene|transcript|symbol|probe|probeset|mirna|feature|otu|asv|clade|taxon|taxonomy|protein"
    r"|peptide|precursor|uniprot|olink|assay|analyte|metabolite|marker|variable|pathway)s?"
    r"(ids?|names?|symbol|groups?|family|accessions)?|idref|target(id|name)"
)
_OF_SAMPLES = re.compile(
    r"(sample|patient|subject|donor|case|cell|specimen|run|r?file)?(id|name|barcode)?s?|index"
)


def run_together(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def heads_features(heading: str) -> bool:
    return _OF_FEATURES.fullmatch(run_together(heading)) is not None


def heads_samples(heading: str) -> bool:
    """An empty heading does."""
    return _OF_SAMPLES.fullmatch(run_together(heading)) is not None
