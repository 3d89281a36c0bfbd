"""Models with ``predict_one`` and ``learn_one``: River's, and the user's own."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.batch import ABSTAIN, ARRIVAL
from kappaplus.learners.foreign.adapter import Adapter, learn_weighted
from kappaplus.learners.foreign.labels import TRUTHS, rekeyed, spelling
from kappaplus.learners.foreign.text import Record, TextTrial
from kappaplus.recipes.copies import library_of
from kappaplus.streams.stream import Schema

_UNSEEN = "(unseen)"  # for a nominal value that has a code but no name yet


class DictAdapter(Adapter):
    """The model sees the user's own keys, values and labels."""

    def reset(self) -> None:
        self.learned = TextTrial(self._fresh())
        self.follow(self.schema)

    def _fresh(self) -> Any:
        model = self.prototype.fresh(self.seed)
        self._respell_shares(model)
        return model

    def _respell_shares(self, model: Any) -> None:
        """River's samplers take a share for each label, and must get ours as the model will."""
        sampler, classes = last_step(model), self.schema.classes
        if not (self._is_rivers and classes and hasattr(sampler, "desired_dist")):
            return
        given = last_step(self.prototype.example).desired_dist
        shares = rekeyed(given, classes)
        if not self._is_binary:
            sampler.desired_dist = shares if len(shares) == len(given) else given | shares
        elif len(given) == 2 and classes[0] in shares:
            first, others = _first_truth(classes), list(given.values())
            others.remove(shares[classes[0]])
            sampler.desired_dist = {first: shares[classes[0]], not first: others[0]}

    def follow(self, schema: Schema) -> None:
        super().follow(schema)
        self._labels: list[Hashable] = []
        self._codes: dict[Hashable, int] = {}
        self._names = [feature.name for feature in schema.features]
        self._coded = [f for f in schema.features if f.nominal or f.restore is not float]
        # To River a number is a quantity, which the labels that SWT adds are not.
        self._lags = [f.name for f in self._coded if f.values is schema.classes and self._is_rivers]
        if isinstance(self.learned, TextTrial):
            self.learned.fresh = self._fresh

    def inputs(self, x: FloatMatrix) -> list[Record]:
        return self.schema.records(x)

    def input(self, values: Floats) -> Record:
        pairs = zip(self._names, values.tolist(), strict=True)
        record = {name: value for name, value in pairs if value == value}
        for feature in self._coded:
            if (value := record.get(feature.name)) is None:
                continue
            if feature.values is None:
                record[feature.name] = feature.restore(value)
            else:
                named = value < len(feature.values)
                record[feature.name] = feature.values[int(value)] if named else _UNSEEN
        for lag in self._lags:
            record[lag] = str(record[lag])
        return record

    def with_texts(self, x: Record, texts: dict[Hashable, str] | None) -> Record:
        return x | texts if texts else x

    def play(
        self, inputs: Iterator[Record], labels: Ints, weights: Floats, votes: FloatMatrix
    ) -> list[int]:
        """In the usual case the model is called directly: River's trees take a microsecond."""
        model, names = self.learned, self._labels
        plain = type(model) is not TextTrial and (weights == 1).all() and not votes.size
        if not plain or labels.max() >= len(names):
            return super().play(inputs, labels, weights, votes)
        predict, learn, answers = model.predict_one, model.learn_one, []
        for x, label in zip(inputs, labels.tolist(), strict=True):
            if label == ARRIVAL:
                answers.append(predict(x))
            else:
                learn(x, names[label])
        codes = {answer: self._look_up(answer) for answer in set(answers)}
        return [*map(codes.__getitem__, answers)]

    def predict(self, x: Record) -> int:
        answer = self.learned.predict_one(x)
        code = self._codes.get(answer)
        return self._look_up(answer) if code is None else code

    def scores(self, x: Record) -> Iterable[tuple[int, float]] | None:
        try:
            method = getattr(self.learned, "predict_proba_one", None)
            shares = method(x) if method else None
        except NotImplementedError:
            return None
        return shares and [(self._look_up(label), share) for label, share in shares.items()]

    def learn(self, x: Record, label: int, weight: float) -> None:
        if label >= len(self._labels):
            self._name_classes(label)
        model = self.learned
        if weight == 1:
            model.learn_one(x, self._labels[label])
        else:
            learn_weighted(model.learn_one, "w", weight, weight, x, self._labels[label])
        if type(model) is TextTrial and model.passed:
            self.learned = model.model

    def _look_up(self, answer: Hashable) -> int:
        """A model may answer 1 or True where a file spells the label "1"."""
        if answer is None:
            return ABSTAIN
        self._name_classes(ABSTAIN)
        code = self._codes.get(answer, self._codes.get(spelling(answer)))
        return ABSTAIN if code is None else self._codes.setdefault(answer, code)

    def _name_classes(self, learning: int) -> None:
        classes = self.schema.classes
        if self._is_binary:
            if learning >= 2:
                raise ValueError(
                    f"it takes two classes, and {classes[learning]!r} is a third. "
                    "Wrap it in river.multiclass.OneVsRestClassifier."
                )
            first = bool(classes) and _first_truth(classes)
            labels: list[Hashable] = [first, not first][: len(classes)]  # type: ignore[assignment]
        else:
            labels = classes
        for code in range(len(self._labels), len(labels)):
            self._labels.append(labels[code])
            self._codes[labels[code]] = code
            self._codes.setdefault(spelling(labels[code]), code)
            self._respell_shares(
                self.learned.model if type(self.learned) is TextTrial else self.learned
            )

    @cached_property
    def _is_rivers(self) -> bool:
        return library_of(type(last_step(self.prototype.example))) == "river"

    @cached_property
    def _is_binary(self) -> bool:
        """Such a model of River's needs False and True, whatever the labels are."""
        return self._is_rivers and not _takes_many_classes(self.prototype.example)


def _first_truth(classes: list[Hashable]) -> bool:
    """What a binary model is shown for the first class."""
    return TRUTHS.get(str(classes[0]).casefold(), False)


def last_step(model: Any) -> Any:
    """The estimator that ends a River pipeline, or else the model itself."""
    while hasattr(model, "_last_step"):
        model = model._last_step
    return model


def _takes_many_classes(model: Any) -> bool:
    """River's model selectors say that they do not, whatever their members take."""
    model = last_step(model)
    if getattr(model, "_multiclass", True):
        return True
    if hasattr(model, "_wrapped_model"):
        return _takes_many_classes(model._wrapped_model)
    return hasattr(model, "best_model") and all(map(_takes_many_classes, model))
