"""The only classes that a file can hold. A name never changes, though its class may move."""

from functools import cache
from pkgutil import resolve_name

KINDS = {
    "AutoClassifier": "fewlabel:AutoClassifier",
    "GraphPropagation": "fewlabel:GraphPropagation",
    "LabellingLoop": "fewlabel:LabellingLoop",
    "MetricPropagation": "fewlabel:MetricPropagation",
    "MultiViewReductEnsemble": "fewlabel:MultiViewReductEnsemble",
    "NeighborhoodReduct": "fewlabel:NeighborhoodReduct",
    "Panel": "fewlabel:Panel",
    "PartialLabelKNN": "fewlabel:PartialLabelKNN",
    "PearsonSelector": "fewlabel:PearsonSelector",
    "SafeSubspaceEnsemble": "fewlabel:SafeSubspaceEnsemble",
    "StableSelector": "fewlabel:StableSelector",
    "BaggingConstraintScore": "fewlabel.baselines:BaggingConstraintScore",
    "CoForest": "fewlabel.baselines:CoForest",
    "EnsembleReduct": "fewlabel.baselines:EnsembleReduct",
    "GroupedMutualInfo": "fewlabel.baselines:GroupedMutualInfo",
    "PGVNS": "fewlabel.baselines:PGVNS",
    "PartialLabelSVM": "fewlabel.baselines:PartialLabelSVM",
    "ProgressiveSubspaceEnsemble": "fewlabel.baselines:ProgressiveSubspaceEnsemble",
    "S3VM": "fewlabel.baselines:S3VM",
    "TriTraining": "fewlabel.baselines:TriTraining",
    # Dataclasses: the findings, and the papers' fitted state. The default's is in default.py.
    "AbsentClasses": "fewlabel._auto.findings.hints:AbsentClasses",
    "Assessment": "fewlabel._auto.trust.assessment:Assessment",
    "BiasedLabels": "fewlabel._auto.findings.unfair_labels:BiasedLabels",
    "ConfoundedBatches": "fewlabel._auto.findings.batch_design:ConfoundedBatches",
    "ContradictedPriors": "fewlabel._auto.findings.contradicted_priors:ContradictedPriors",
    "DoubtfulLabels": "fewlabel._auto.findings.doubtful_labels:DoubtfulLabels",
    "FailedFolds": "fewlabel._auto.findings.failed_folds:FailedFolds",
    "Formula": "fewlabel._auto.panels.formula:Formula",
    "HintAgreement": "fewlabel._auto.findings.hints:HintAgreement",
    "HintedClasses": "fewlabel._auto.findings.hints:HintedClasses",
    "IdColumns": "fewlabel._auto.findings.ignored_columns:IdColumns",
    "IgnoredColumns": "fewlabel._auto.findings.ignored_columns:IgnoredColumns",
    "InseparableClasses": "fewlabel._auto.findings.hints:InseparableClasses",
    "LeakingColumns": "fewlabel._auto.findings.ignored_columns:LeakingColumns",
    "Logs": "fewlabel._auto.panels.formula:Logs",
    "Metric": "fewlabel._graph.metric:Metric",
    "MissingMarkers": "fewlabel._auto.findings.hints:MissingMarkers",
    "Mixture": "fewlabel._roughset.mixture:Mixture",
    "NearestBase": "fewlabel._subspace.bases:NearestBase",
    "NewGroups": "fewlabel._auto.findings.new_groups:NewGroups",
    "FewExactLabels": "fewlabel._auto.findings.unfair_labels:FewExactLabels",
    "Normalisation": "fewlabel._preprocessing.normalisation:Normalisation",
    "NormalisedRanks": "fewlabel._roughset.ranks:NormalisedRanks",
    "OneClassBatches": "fewlabel._auto.findings.batch_design:OneClassBatches",
    "PanelAssessment": "fewlabel._auto.panels.verdict:PanelAssessment",
    "PanelColumns": "fewlabel._auto.panels.columns:PanelColumns",
    "Replicates": "fewlabel._auto.findings.unfair_labels:Replicates",
    "RidgeBase": "fewlabel._subspace.bases:RidgeBase",
    "Scaling": "fewlabel._preprocessing.scaling:Scaling",
    "SmallBatches": "fewlabel._auto.findings.batch_design:SmallBatches",
    "Spectra": "fewlabel._preprocessing.spectra:Spectra",
    "Subspace": "fewlabel._subspace.ensemble:_Member",
    "UnsupportedRows": "fewlabel._auto.findings.unsupported_rows:UnsupportedRows",
    "UntestedRows": "fewlabel._auto.findings.unfair_labels:UntestedRows",
    "WildValues": "fewlabel._auto.findings.wild_values:WildValues",
    # One that hands its state to compiled code needs a guard in scikit_learn.py.
    "DecisionTreeClassifier": "sklearn.tree:DecisionTreeClassifier",
    "DummyClassifier": "sklearn.dummy:DummyClassifier",
    "GaussianNB": "sklearn.naive_bayes:GaussianNB",
    "LabelBinarizer": "sklearn.preprocessing:LabelBinarizer",
    "LinearSVC": "sklearn.svm:LinearSVC",
    "LogisticRegression": "sklearn.linear_model:LogisticRegression",
    "MinMaxScaler": "sklearn.preprocessing:MinMaxScaler",
    "PCA": "sklearn.decomposition:PCA",
    "Pipeline": "sklearn.pipeline:Pipeline",
    "RandomForestClassifier": "sklearn.ensemble:RandomForestClassifier",
    "RidgeClassifier": "sklearn.linear_model:RidgeClassifier",
    "RobustScaler": "sklearn.preprocessing:RobustScaler",
    "SVC": "sklearn.svm:SVC",
    "StandardScaler": "sklearn.preprocessing:StandardScaler",
}


@cache
def class_of(kind: str) -> type:
    if kind not in KINDS:
        raise ValueError(f"it holds the unknown kind {kind!r}")
    return resolve_name(KINDS[kind])


def kind_of(cls: type) -> str | None:
    """Return the name of exactly this class. A subclass may hold and do anything."""
    named = (kind for kind, home in KINDS.items() if home.endswith(f":{cls.__name__}"))
    return next((kind for kind in named if class_of(kind) is cls), None)
