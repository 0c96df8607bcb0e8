import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from shatterproof.errors import InputError
from shatterproof.learners.estimator_state import dump_estimator, load_estimator

ROWS = pd.DataFrame(np.random.default_rng(0).integers(4, size=(90, 3)), columns=list("abc"))
LABELS = np.where(ROWS["a"] > ROWS["b"], "more", "less")


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(3),
        GradientBoostingClassifier(n_estimators=3),
        HistGradientBoostingClassifier(max_iter=3, categorical_features=[0]),
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=2),
        make_pipeline(
            make_column_transformer((OneHotEncoder(), make_column_selector(dtype_include=np.number))),
            LogisticRegression(),
        ),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_model_comes_back_with_the_same_predictions(estimator):
    restored = load_estimator(dump_estimator(estimator.fit(ROWS, LABELS)))
    np.testing.assert_array_equal(restored.predict_proba(ROWS), estimator.predict_proba(ROWS))


def test_a_function_is_refused_on_saving_and_on_loading():
    pipeline = make_pipeline(FunctionTransformer(print), LogisticRegression())
    with pytest.raises(InputError, match=r"cannot be saved: it holds builtins\.print"):
        dump_estimator(pipeline)
    with pytest.raises(InputError, match=r"builtins\.print, which is not a trusted type"):
        load_estimator(np.frombuffer(skops.io.dumps(pipeline), np.uint8))


@pytest.mark.parametrize(
    ("field", "value"), [("children_left", 10**6), ("children_right", 0), ("feature", 3)]
)
def test_a_tree_that_points_outside_itself_is_refused(field, value):
    tree = DecisionTreeClassifier().fit(ROWS, LABELS)
    getattr(tree.tree_, field)[0] = value
    with pytest.raises(InputError, match="damaged"):
        load_estimator(dump_estimator(tree))
