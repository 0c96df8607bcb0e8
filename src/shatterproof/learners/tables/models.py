"""The models that a `TableClassifier` offers by name. Each is sized by the rows that it is fitted on."""

from typing import Any, Literal, cast, get_args

lazy from sklearn import ensemble, linear_model, neighbors, svm, tree

from shatterproof.errors import InputError, unknown_name

type ModelName = Literal[
    "auto", "blend", "boosting", "forest", "extra-trees", "logistic", "svm", "knn", "tree"
]

_BLEND_ROWS = 10_000  # above this, the forests grow slow and large
_BOOSTING_CLASSES = 30  # boosting grows a tree for each class in each round
_SVM_ROWS = 50_000
_FOREST_BYTES = 1 << 28


def model_name(name: str) -> ModelName:
    """Check a model's name, in any letter case."""
    if (known := str(name).lower().replace("_", "-")) not in get_args(ModelName.__value__):
        raise unknown_name("model", str(name), get_args(ModelName.__value__))
    return cast(ModelName, known)


def resolve(name: str, rows: int, classes: int) -> str:
    """Return the model to fit on this many rows and classes."""
    name = model_name(name)
    if name == "svm" and rows > _SVM_ROWS:
        raise InputError(f"an svm takes too long on more than {_SVM_ROWS:,} rows. Choose another model.")
    if name != "auto":
        return name
    return "blend" if rows <= _BLEND_ROWS or classes > _BOOSTING_CLASSES else "boosting"


def build(name: str, *, rows: int, classes: int, categorical: Any, seed: int | None) -> list[Any]:
    """Return a model's unfitted estimators. Where there are several, their probabilities are averaged."""

    def forest(kind: Any, trees: int) -> Any:
        leaves = max(classes, _FOREST_BYTES // (trees * 2 * (64 + 8 * classes)))
        return kind(trees, max_leaf_nodes=leaves if rows > leaves else None, random_state=seed)

    logistic = linear_model.LogisticRegression(max_iter=300)
    match name:
        case "blend":
            return [
                forest(ensemble.ExtraTreesClassifier, 50),
                forest(ensemble.RandomForestClassifier, 50),
                logistic,
            ]
        case "boosting":
            settings = {"early_stopping": False, "l2_regularization": 1.0, "random_state": seed}
            return [ensemble.HistGradientBoostingClassifier(categorical_features=categorical, **settings)]
        case "forest":
            return [forest(ensemble.RandomForestClassifier, 100)]
        case "extra-trees":
            return [forest(ensemble.ExtraTreesClassifier, 100)]
        case "svm":
            return [svm.SVC()]
        case "knn":
            return [neighbors.KNeighborsClassifier(min(5, (rows + 1) // 2), algorithm="brute")]
        case "tree":
            return [tree.DecisionTreeClassifier(random_state=seed)]
    return [logistic]
