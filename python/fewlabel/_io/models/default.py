"""How a file stores a fitted default classifier: in sections, under names that are the format's.

The classes behind the default may change freely, as long as they can be built from these names.
"""

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.internals import private_state, stages_of, training_rows_of
from fewlabel._auto.members.adapter import FittedClassifier
from fewlabel._auto.members.expansion import Expansion, GaussianBasis, LinearBasis, NeighborBasis
from fewlabel._auto.members.trees import Forest
from fewlabel._auto.model import Stages, TrainingRows
from fewlabel._auto.space.alignment import Clusters, Shift
from fewlabel._auto.space.batches import BatchCorrection
from fewlabel._auto.space.representation import Ranks, Representation, View
from fewlabel._auto.stack.single_columns import SingleColumns
from fewlabel._auto.stack.stacking import Stack
from fewlabel._auto.trust.error_model import ErrorModel
from fewlabel._auto.trust.explanation import Explainer, Reasons
from fewlabel._auto.trust.reference import Reference
from fewlabel._auto.trust.row_limits import RowLimits
from fewlabel._auto.trust.suggestions import Pool
from fewlabel._auto.trust.support import Limits, Support
from fewlabel._base.versions import State
from fewlabel._io.models.sections import Each, Either, Form, Section
from fewlabel._preprocessing.encoding import Encoding
from fewlabel._preprocessing.scaling import Scaling
from fewlabel._preprocessing.stage import Preprocessing
from fewlabel._preprocessing.wild import Taming

_STANDARDISING = Form(Scaling, means="offset", deviations="width")
_RANKS = Form(Ranks, quantiles="ordered")
_WEIGHTED_SUM = Form(
    Expansion,
    view="view",
    functions=(
        "basis",
        Either(
            linear=Form(LinearBasis, stretch="factors"),
            gaussian=Form(GaussianBasis, stretch="factors", centres="centres"),
            neighbors=Form(
                NeighborBasis,
                stretch="factors",
                directions="n_directions",
                nodes="nodes",
                k="n_neighbors",
            ),
        ),
    ),
    coefficients="weights",
    softmax="gives_shares",
)
_MEMBER = Either(
    sum=_WEIGHTED_SUM,
    trees=Form(
        Forest,
        columns="columns",
        count="n_trees",
        links="links",
        thresholds="thresholds",
        leaves="leaves",
    ),
    columns=Form(
        SingleColumns,
        columns="columns",
        mixing="mixing",
        loadings="loadings",
        scale=("scaling", _STANDARDISING),
        ranks=("ranks", _RANKS),
        coefficients="weights",
    ),
    estimator=Form(FittedClassifier, estimator="classifier", classes="seen", of="n_classes"),
)
_COLUMNS = Form(
    Preprocessing,
    transformer="transformer",
    logs="normalisation",
    coding=("encoding", Form(Encoding, categories="categories", fills="fills")),
    ignored="ignored",
    counted="counted",
    covariates="covariates",
    taming=("taming", Form(Taming, columns="columns", low="low", high="high", reach="reach")),
)
_CLUSTERS = Form(
    Clusters,
    view="view",
    stretch="factors",
    by_angle="by_angle",
    centres="centres",
    width="width",
    shifts="shifts",
)
_BATCHES = Form(
    BatchCorrection,
    view="view",
    anchors="reference",
    shifts=("shifts", Each(Form(Shift, common="common", clusters=("clusters", _CLUSTERS)))),
)
_VIEW = Form(
    View,
    columns="columns",
    scale=("scaling", Either(standard=_STANDARDISING, ranks=_RANKS)),
    centre="centre",
    length="length",
    axes="axes",
    residual="residual",
)
_LIMITS = Form(
    Limits,
    labelled="labelled",
    radius="radius",
    usual_gaps="usual_missing",
    most_gaps="max_missing",
    scale=(
        "scale",
        Form(RowLimits, profile="profile", logs="is_logged", lows="lows", highs="highs"),
    ),
    confounded_batches="confounded_batches",
)
_CLASSES = Form(
    Reference,
    view="view",
    by_angle="is_wide",
    stretch="factors",
    nodes="stretched_nodes",
    node_shares="shares",
    whitening="whitening",
    labelled="labelled",
    labels="classes",
)
_SUPPORT = Form(
    Support,
    limits=("limits", _LIMITS),
    tested_batches="tested_batches",
    untested_classes="untested",
    seldom_exact="seldom_exact",
    suspect_classes="suspect_classes",
    regions=("regions", _WEIGHTED_SUM),
    classes=("reference", _CLASSES),
)
PREDICTION = Form(
    Stages,
    columns=("preprocessing", _COLUMNS),
    axes=(
        "representation",
        Form(Representation, views=("views", Each(_VIEW)), gaps="allows_for_gaps"),
    ),
    batches=("batches", _BATCHES),
    stack=("stack", Form(Stack, members=("predictors", Each(_MEMBER)), weights="weights")),
    support=("support", _SUPPORT),
    errors=(
        "errors",
        Form(
            ErrorModel,
            sharpness="sharpness",
            wrong_labels="wrong_labels",
            offsets="offsets",
            effects="effects",
            alike="alike",
        ),
    ),
    class_shares="class_shares",
    parents="parents",
)
_MARKERS = Form(
    Explainer,
    columns="columns",
    phrases="phrases",
    fills="fills",
    scale=("scaling", _STANDARDISING),
    class_means="means",
    variances="variances",
    batch_effects="batch_effects",
    view="view",
    labelled_rows="labelled",
    labelled="points",
)
ROWS = Form(
    TrainingRows,
    candidates="candidates",
    accepted_from="least_errors",
    audit_order="audit_order",
    to_suggest=("pool", Form(Pool, rows="rows", places="points", first="first")),
    markers=("explainer", _MARKERS),
    reasons=(
        "reasons",
        Form(Reasons, runner_up="rivals", nearest="nearest", pro="favouring", contra="opposing"),
    ),
    embedding="embedding",
    vouched="vouched",
)


def stored(model: AutoClassifier) -> State:
    """Return the parameters, the public attributes and the two sections. The index is left out."""
    stages, rows = stages_of(model), training_rows_of(model)
    hidden = private_state(stages, rows)
    public = {name: held for name, held in vars(model).items() if name not in hidden}
    return public | {"prediction": PREDICTION.stored(stages), "rows": ROWS.stored(rows)}


def restored(state: State) -> State:
    sections = Section(state)
    stages, rows = PREDICTION.restored(sections["prediction"]), ROWS.restored(sections["rows"])
    shape = sections["label_distributions_"].shape
    if rows.candidates.shape != shape or rows.least_errors.shape != shape[:1]:
        raise ValueError("its training rows do not fit together")
    public = {name: held for name, held in state.items() if name not in ("prediction", "rows")}
    return public | private_state(stages, rows)
