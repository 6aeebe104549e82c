"""The paper's three class-balanced classifiers of `zero_or_loss`, and how one is scored."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from models.punt_features import PAPER_WIDTH, PuntRow
from models.punt_outlook import Floats

PAPER_FEATURES = PuntRow._fields[:PAPER_WIDTH]
PAPER_MODEL = "logistic regression"
# As in the paper, none is tuned.
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    # Unscaled, so that the ridge holds back the indicators that few punts set.
    PAPER_MODEL: lambda: LogisticRegression(class_weight="balanced", solver="newton-cholesky"),
    # Trees grown to single punts would all but ignore the classes' weights.
    "random forest": lambda: RandomForestClassifier(
        class_weight="balanced", min_samples_leaf=5, random_state=0
    ),
    "SVM": lambda: make_pipeline(StandardScaler(), SVC(class_weight="balanced")),
}


def out_of_fold(name: str, punts: pl.DataFrame, features: Sequence[str]) -> Floats:
    """A score for each punt that calls `zero_or_loss` from 0.5. The SVM's is not a chance."""
    model, folds = CLASSIFIERS[name](), PredefinedSplit(punts["fold"].to_numpy())
    inputs, labels = punts.select(features).to_numpy(), punts["zero_or_loss"].to_numpy()
    scores: Floats
    if hasattr(model, "predict_proba"):
        scores = cross_val_predict(model, inputs, labels, cv=folds, method="predict_proba")[:, 1]
    else:
        scores = 0.5 + cross_val_predict(
            model, inputs, labels, cv=folds, method="decision_function"
        )
    return scores


def call_scores(punts: pl.DataFrame, scores: Floats) -> dict[str, float]:
    labels, calls = punts["zero_or_loss"].to_numpy(), scores >= 0.5
    weighted = {"sample_weight": punts["weight"].to_numpy()}
    return {"rows": len(labels)} | rounded(
        accuracy=metrics.accuracy_score(labels, calls, **weighted),
        balanced_accuracy=metrics.balanced_accuracy_score(labels, calls, **weighted),
        precision=metrics.precision_score(labels, calls, **weighted, zero_division=0),
        recall=metrics.recall_score(labels, calls, **weighted),
        f1=metrics.f1_score(labels, calls, **weighted),
        auc=metrics.roc_auc_score(labels, scores, **weighted),
    )


def rounded(**scores: Any) -> dict[str, Any]:
    return {name: np.round(score, 4).tolist() for name, score in scores.items()}
