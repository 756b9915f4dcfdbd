"""Every field of a saved model. docs/model-format.md gives their meanings.

Files outlive the code, so a field's name and meaning never change. If an attribute is renamed,
change only the second argument of its ``Field``. A new field or kind needs a higher
``container.VERSION``, and the files of older versions must still load whole.
"""

from math import inf, ulp
from operator import attrgetter

from fewlabel._auto.assessment import Assessment
from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.committee import Committee
from fewlabel._auto.selector import StableSelector
from fewlabel._graph.metric import Metric
from fewlabel._graph.metric_propagation import MetricPropagation
from fewlabel._graph.propagation import GraphPropagation
from fewlabel._io.models import agreement
from fewlabel._io.models.arrays import ClassNames, Mask, Positions, Reals
from fewlabel._io.models.estimators import Estimator
from fewlabel._io.models.parameters import NoneOr, Priors, Seed
from fewlabel._io.models.records import Field, Fields, OneOf, Record
from fewlabel._io.models.values import Count, DictOf, ListOf, Names, Number, Pair, Size, Text
from fewlabel._preprocessing.encoding import Encoding
from fewlabel._preprocessing.scaling import Scaling
from fewlabel._roughset.knn import PartialLabelKNN
from fewlabel._roughset.multiview import MultiViewReductEnsemble
from fewlabel._roughset.reduct import NeighborhoodReduct
from fewlabel._subspace.bases import NearestBase, RidgeBase
from fewlabel._subspace.ensemble import SafeSubspaceEnsemble, _Member
from fewlabel._subspace.pearson import PearsonSelector

_POSITIVE = ulp(0)
_SHARE = Number(0, 1)
_COLUMNS = Positions("columns", among="features")

_TABLE = (
    Field("n_features", "n_features_in_", Size("features")),
    Field("feature_names", "feature_names_in_", Names("features"), optional=True),
)
_LABELS = (
    Field("classes", "classes_", ClassNames("classes")),
    Field("transduction", "transduction_", ClassNames("rows")),
    Field("label_distributions", "label_distributions_", Reals("rows", "classes", least=0, most=1)),
)
_UNSUPPORTED = Field("unsupported", "unsupported_", Mask("rows"))


def _scaling(axis: str) -> Record:
    return Record(
        Scaling,
        Field("offset", "offset", Reals(axis)),
        Field("width", "width", Reals(axis, least=_POSITIVE, most=inf)),
    )


# Selectors

_SELECTORS = {
    "NeighborhoodReduct": Estimator(
        NeighborhoodReduct,
        plain="measure radius tolerance max_features prune n_jobs verbose",
        fitted=(
            *_TABLE,
            Field("reduct", "reduct_", _COLUMNS),
            Field("losses", "losses_", Reals("columns")),
            Field("target_loss", "target_loss_", Number()),
        ),
        aliases={"_chosen": attrgetter("reduct_")},
    ),
    "PearsonSelector": Estimator(
        PearsonSelector,
        plain="n_features redundancy smoothing n_jobs",
        fitted=(
            *_TABLE,
            Field("selected", "selected_", _COLUMNS),
            Field("scores", "scores_", Reals("features", most=inf)),
        ),
        aliases={"_chosen": attrgetter("selected_")},
    ),
    "StableSelector": Estimator(
        StableSelector,
        plain="n_features n_resamples n_jobs verbose",
        special={"random_state": Seed()},
        fitted=(
            *_TABLE,
            Field("selected", "selected_", _COLUMNS),
            Field("frequencies", "frequencies_", Reals("features", least=0, most=1)),
            Field("stability", "stability_", Number()),
        ),
        aliases={"_chosen": attrgetter("selected_")},
    ),
}


# Nearest neighbours


def _neighbors(axis: str, *table: Field) -> Estimator:
    return Estimator(
        PartialLabelKNN,
        plain="n_neighbors scale n_jobs",
        fitted=(
            *table,
            *_LABELS,
            Field("scaling", "_scaling", _scaling(axis)),
            Field("points", "_points", Reals("labelled rows", axis)),
            Field("candidates", "_candidates", Mask("labelled rows", "classes")),
        ),
        checks=(agreement.check_classes, agreement.check_candidates),
    )


_MULTIVIEW = Estimator(
    MultiViewReductEnsemble,
    plain="measure radius alpha n_neighbors vote_neighbors n_jobs verbose",
    special={"selector": NoneOr(OneOf(_SELECTORS))},
    fitted=(
        *_TABLE,
        *_LABELS,
        Field("reducts", "reducts_", ListOf(_COLUMNS)),
        Field("voters", "_voters", ListOf(_neighbors("columns"))),
    ),
    checks=(agreement.check_classes, agreement.check_voters),
)

# Graphs

_GRAPH_RESULT = (
    *_TABLE,
    *_LABELS,
    _UNSUPPORTED,
    Field("n_iter", "n_iter_", Count(1)),
    Field("node_shares", "_node_shares", Reals("nodes", "classes", least=0)),
)
_GRAPH = Estimator(
    GraphPropagation,
    plain="method graph n_neighbors class_mass alpha width penalty scale tol max_iter n_jobs "
    "verbose",
    special={"priors": NoneOr(Priors())},
    fitted=(
        *_GRAPH_RESULT,
        Field("priors", "_priors", Reals("classes", least=0, most=1)),
        Field("novelty", "novelty_", Reals("rows", least=0, most=1), optional=True),
        Field("scaling", "_scaling", _scaling("features"), optional=True),
        Field("points", "_points", Reals("nodes", "features"), optional=True),
    ),
    checks=(agreement.check_classes, agreement.check_graph),
)
_METRIC = Record(
    Metric,
    Field("floor", "floor", _SHARE),
    Field("directions", "directions", Reals("features", "directions", may_be_empty=True)),
    Field("gains", "gains", Reals("directions", least=0, may_be_empty=True)),
)
_METRIC_PROPAGATION = Estimator(
    MetricPropagation,
    plain="n_picks graph n_neighbors blend ridge per_class accumulate average class_mass max_iter "
    "tol n_jobs verbose",
    special={"priors": NoneOr(Priors())},
    fitted=(
        *_GRAPH_RESULT,
        Field("feature_importances", "feature_importances_", Reals("features", least=0)),
        Field("scaling", "_scaling", _scaling("features")),
        Field("metric", "_metric", _METRIC),
        Field("points", "_points", Reals("nodes", "features")),
        Field("n_neighbors", "_k", Count(1)),
    ),
    checks=(agreement.check_classes,),
)

# Subspaces

_BASES = {
    "ridge": Record(
        RidgeBase,
        Field("codes", "classes_", Positions("classes seen", among="classes")),
        Field("weights", "weights", Reals("columns", "classes seen")),
        Field("intercept", "intercept", Reals("classes seen")),
    ),
    "1nn": Record(
        NearestBase,
        Field("codes", "codes", Positions("rows seen", among="classes", may_repeat=True)),
        Field("points", "rows", Reals("rows seen", "columns")),
    ),
}
_SUBSPACE = Record(
    _Member, Field("columns", "columns", _COLUMNS), Field("bases", "models", ListOf(OneOf(_BASES)))
)
_SUBSPACE_ENSEMBLE = Estimator(
    SafeSubspaceEnsemble,
    plain="estimator n_subspaces subspace_share kept_share reduce labeling n_groups max_group_size "
    "n_folds n_jobs verbose",
    special={"random_state": Seed()},
    fitted=(
        *_TABLE,
        *_LABELS,
        Field("scaling", "_scaling", _scaling("features")),
        Field("subspaces", "_members", ListOf(_SUBSPACE)),
    ),
    aliases={"subspaces_": lambda model: [member.columns for member in model._members]},
    checks=(agreement.check_classes,),
)

# The default classifier

_SPACES = {"standard": "standard", "ranks": "ranks", "raw": "raw"}
_PARTS = {
    "rank_axes": "main axes of ranks",
    "gaussian": "Gaussian kernel",
    "rank_graph": "graph of ranks",
    "raw_graph": "graph of raw values",
    "direction_graph": "graph of directions",
    "centred_logistic": "centred logistic regression",
    "logistic": "logistic regression",
}
_COORDINATES = Fields(
    *(Field(name, key, Reals("sample rows", f"{name} axes")) for name, key in _SPACES.items())
)
_READOUTS = Fields(
    *(Field(name, key, Reals(f"{name} terms", "classes")) for name, key in _PARTS.items())
)
_COMMITTEE = Record(
    Committee,
    Field("sample", "sample", Reals("sample rows", "encoded columns")),
    Field("n_labelled", "n_labelled", Count(1)),
    Field("coordinates", "coordinates", _COORDINATES),
    Field("readouts", "readouts", _READOUTS),
    Field("weights", "weights", Fields(*(Field(*names, Number()) for names in _PARTS.items()))),
    Field("reach", "reach", Number(_POSITIVE)),
    check=agreement.check_committee,
)
_ENCODING = Record(
    Encoding,
    Field("categories", "categories", DictOf(Count(), ListOf(Text(), least=0))),
    Field("fills", "fills", Reals("encoded columns")),
    check=agreement.check_encoding,
)
_ASSESSMENT = Record(
    Assessment,
    Field("accuracy", "accuracy", _SHARE),
    Field("interval", "interval", Pair(_SHARE, _SHARE)),
    Field("baseline_accuracy", "baseline_accuracy", _SHARE),
    Field("chance_accuracy", "chance_accuracy", _SHARE),
    Field("weights", "weights", DictOf(Text(), _SHARE)),
    Field("unsupported_share", "unsupported_share", _SHARE),
    Field("n_labelled", "n_labelled", Count(1)),
    Field("n_blank", "n_blank", Count()),
)
_AUTO = Estimator(
    AutoClassifier,
    plain="n_jobs verbose",
    special={"random_state": Seed()},
    fitted=(
        *_TABLE,
        *_LABELS,
        _UNSUPPORTED,
        Field("assessment", "assessment_", _ASSESSMENT),
        Field("exact", "_exact", Mask("rows")),
        Field("sample_rows", "_sample_rows", Positions("sample rows", among="rows")),
        Field("encoding", "_encoding", _ENCODING),
        Field("committee", "_committee", _COMMITTEE),
        Field("sharpness", "_sharpness", Number(_POSITIVE)),
        Field("most_missing", "_most_missing", _SHARE),
    ),
    checks=(agreement.check_classes,),
)

MODEL = OneOf(
    {
        "AutoClassifier": _AUTO,
        "GraphPropagation": _GRAPH,
        "MetricPropagation": _METRIC_PROPAGATION,
        "MultiViewReductEnsemble": _MULTIVIEW,
        "PartialLabelKNN": _neighbors("features", *_TABLE),
        "SafeSubspaceEnsemble": _SUBSPACE_ENSEMBLE,
        **_SELECTORS,
    }
)
