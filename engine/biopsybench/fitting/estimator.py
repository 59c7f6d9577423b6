"""The contract that every model meets."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from biopsybench.errors import InputError
from biopsybench.fitting.encoding import Encoding
from biopsybench.fitting.state import from_plain, to_plain


class Progress(NamedTuple):
    """What a long fit reports to the `monitor` given to `fit`, at least twice a second."""

    fraction: float
    generation: int = 0
    fitness: tuple[float, ...] = ()
    """The best on each island so far."""
    waiting_for: str = ""


# A monitor stops the fit by raising Cancelled.
Monitor = Callable[[Progress], None]


class Model(BaseEstimator):
    """A scikit-learn estimator whose learned attributes (those ending in `_`) are plain data and arrays.

    That is what lets a fit be stored as JSON, which runs no code and outlives library upgrades.
    `fit` may also take `groups` (each row's patient, for inner splits) and `monitor`.
    """

    encoding_: Encoding

    def score_columns(self, X: Any) -> dict[str, np.ndarray]:
        """Return this model's columns of the predictions table. A higher `score` is always a greater risk."""
        raise NotImplementedError

    def fold_notes(self) -> dict[str, Any]:
        """Return a few JSON values worth keeping from each fold's fit, such as the inputs that it chose."""
        return {}

    def to_state(self) -> dict[str, Any]:
        check_is_fitted(self)
        learned = {name: value for name, value in vars(self).items() if name.endswith("_") and name[0] != "_"}
        return to_plain({"settings": self.get_params(deep=False), "learned": learned})

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        restored = from_plain(state)
        model = cls(**restored["settings"])
        model.__dict__.update({name: value for name, value in restored["learned"].items() if name.endswith("_")})
        return model

    def _learn_encoding(self, X: Any) -> Encoding:
        self.encoding_ = Encoding.learn(X)
        self.n_features_in_ = len(self.encoding_.inputs)
        if self.encoding_.named:
            self.feature_names_in_ = np.array([each.name for each in self.encoding_.inputs], dtype=object)
        return self.encoding_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


class Classifier(ClassifierMixin, Model):
    """A subclass calls `_begin_fit` in `fit`, and gives the probability of `classes_[1]` in `_risk`."""

    def _begin_fit(self, X: Any, y: Any) -> np.ndarray:
        """Learn the encoding and the classes, and return the outcome as 0 and 1."""
        y = column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        if any(value != value or value is None for value in set(y.tolist())):
            raise InputError("Some outcomes are missing. Leave those cases out.")
        self.classes_, positive = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(
                f"Training needs exactly two classes, and these cases have {len(self.classes_)}. "
                "Give both benign and malignant cases, and no third outcome."
            )
        self._learn_encoding(X)
        return positive

    def _risk(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        risk = self._risk(X)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def score_columns(self, X: Any) -> dict[str, np.ndarray]:
        return {"score": self.predict_proba(X)[:, 1]}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
