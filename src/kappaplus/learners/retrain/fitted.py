"""One fit of a batch model, which is given the user's own columns and labels."""

from collections.abc import Callable, Hashable, Iterator
from datetime import date
from itertools import product
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.foreign.adapter import MOST_VALUES, takes
from kappaplus.learners.foreign.labels import for_arrays, spelling
from kappaplus.learners.retrain.examples import Examples, Texts, widened
from kappaplus.streams.stream import Feature, Schema

# How a model is shown text columns. It gets the first form that it does not refuse.
AS_GIVEN, AS_CATEGORIES, AS_INDICATORS = FORMS = range(3)


class FittedModel:
    """With a single class among the examples there is nothing to fit, and it predicts that."""

    def __init__(
        self, fresh: Callable[[], Any], examples: Examples, schema: Schema, first_form: int
    ) -> None:
        self.width, self.form, self.model = examples.x.shape[1], first_form, None
        self.only_class = int(examples.labels[0])
        if (examples.labels == self.only_class).all():
            return
        table = _table(examples.x, examples.texts, schema)
        self.categories = _categories(table, {feature.name for feature in schema.features})
        forms, refusals = FORMS[first_form:] if self.categories else [first_form], []
        for names, form in product(_namings(examples.labels, schema), forms):
            self.codes = {spelling(name): code for code, name in names.items()}
            self.codes |= {name: code for code, name in names.items()}
            labels = np.array([*names.values()])[np.searchsorted([*names], examples.labels)]
            try:
                self.model, self.form = fresh(), form
                self.model.fit(self._shown(table, schema), labels, **self._weighing(examples))
                return
            except (TypeError, ValueError) as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def answers(
        self, x: FloatMatrix, texts: Texts, schema: Schema, classes: int
    ) -> tuple[Ints, FloatMatrix]:
        """Each row's class, and its votes for the first ``classes``, of which there may be none."""
        votes = np.zeros((len(x), classes))
        if self.model is None:
            predictions = np.full(len(x), self.only_class)
        else:
            table = self._shown(_table(widened(x, self.width), texts, schema), schema)
            names, which = np.unique(np.ravel(self.model.predict(table)), return_inverse=True)
            predictions = self._coded(names)[which]
            if classes and hasattr(self.model, "predict_proba") and hasattr(self.model, "classes_"):
                votes[:, self._coded(self.model.classes_)] = self.model.predict_proba(table)
                return predictions, votes
        return predictions, votes + (predictions[:, None] == np.arange(classes))

    def _coded(self, names: Any) -> Ints:
        labels = np.asarray(names).tolist()
        return np.array([self.codes.get(n, self.codes.get(spelling(n), ABSTAIN)) for n in labels])

    def _weighing(self, examples: Examples) -> dict[str, Floats]:
        if (examples.weights == 1).all():
            return {}
        model: Any = self.model
        prefix = ""
        while hasattr(model, "steps"):  # a pipeline passes them on by the step's name
            name, model = model.steps[-1]
            prefix += f"{name}__"
        if not takes(type(model).fit, "sample_weight"):
            raise RuntimeError(f"the rows have weights, and {type(model).__name__} takes none.")
        return {f"{prefix}sample_weight": examples.weights}

    def _shown(self, table: Any, schema: Schema) -> Any:
        if self.form == AS_GIVEN or not hasattr(table, "columns"):
            return table
        import pandas

        table = table.drop(columns=[n for n in schema.texts if n not in self.categories])
        for name, values in self.categories.items():
            table[name] = table[name].astype("category").cat.set_categories(values)
        if self.form == AS_CATEGORIES:
            return table
        return pandas.get_dummies(table, columns=list(self.categories)).rename(columns=str)


def _namings(labels: Ints, schema: Schema) -> Iterator[dict[int, Any]]:
    """What a model may call each class: the user's own label, or else 0, 1, … as XGBoost wants."""
    codes = np.unique(labels).tolist()
    own = dict(zip(codes, for_arrays([schema.classes[code] for code in codes]), strict=True))
    yield own
    in_order = sorted(own.values())
    if in_order != list(range(len(own))):
        yield {code: in_order.index(name) for code, name in own.items()}


def _table(x: FloatMatrix, texts: Texts, schema: Schema) -> Any:
    """A data frame, or an array if the user gave one."""
    features = schema.features[: x.shape[1]]
    plain = all(f.name == place and not f.nominal for place, f in enumerate(features))
    if plain and not schema.texts:
        return x
    import pandas

    columns = {feature.name: _column(feature, x[:, i]) for i, feature in enumerate(features)}
    for name in schema.texts:
        columns[name] = [(row or {}).get(name) for row in texts]
    return pandas.DataFrame(columns, index=range(len(x)))


def _column(feature: Feature, values: Floats) -> Any:
    import pandas

    if feature.values is None:
        example = feature.restore(0.0)
        if isinstance(example, date):
            return pandas.to_datetime(values, unit="s")
        whole = isinstance(example, int) and (values % 1 == 0).all()
        return values.astype(np.int64) if whole else values
    named = values < len(feature.values)  # a single row may hold a value that has no name yet
    codes = np.where(named, values, -1).astype(np.int64)
    if feature.declared:
        return pandas.Categorical.from_codes(codes, feature.values)
    return pandas.Series(feature.values).reindex(codes).array


def _categories(table: Any, features: set[Hashable]) -> dict[Hashable, list[Any]]:
    """For each column of text, its commonest values. Free text has none worth listing."""
    found = {}
    for name, column in table.items() if hasattr(table, "items") else ():
        if column.dtype.kind == "O" and name in features:
            counts = column.astype(object).value_counts()
            found[name] = sorted(counts.index[: MOST_VALUES - 1], key=str)
    return found
