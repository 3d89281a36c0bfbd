"""What every learner must keep to, so that its scores can be trusted."""

import math
from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from kappaplus.common.arrays import Ints
from kappaplus.common.errors import InputError
from kappaplus.compiled import kernel
from kappaplus.compiled.random import Seed
from kappaplus.contract.checklist import (
    Checklist,
    pickled,
    require,
    require_spec,
    share_draws,
)
from kappaplus.contract.sample import Sample, class_code
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import ABSTAIN, ARRIVAL
from kappaplus.learners.core.driver import Driver
from kappaplus.learners.core.engine import Engine
from kappaplus.recipes.registry import as_learner
from kappaplus.streams.stream import Schema

_FEWEST_ROWS = 100
_DELAY = 7
_STRANGE_ROW: dict[Hashable, object] = {"hint": "unseen", "unknown": 1.0}


def check_learner(learner: Any, *, rows: int = 1200, skip: Collection[str] = ()) -> list[str]:
    """Test that a learner's scores can be trusted, and return the names of the checks passed.

    Clones of it run on a short, awkward stream. They must use no label before it is revealed, and
    answer alike in blocks, row by row and after saving. docs/extending.md lists the checks.

    Args:
        learner: A learner, its class, a spec, or a model of another library.
        rows: The length of the stream. Make it long enough for any periodic work to happen.
        skip: The names of checks to leave out.

    Raises:
        ContractError: With a line for each check that failed, and the row at which it did.

    Example:
        >>> import kappaplus as kp
        >>> "unrevealed_labels" in kp.check_learner(kp.NoChange(), rows=100)
        True
    """
    if rows < _FEWEST_ROWS:
        raise InputError(f"The checks need at least {_FEWEST_ROWS} rows.")
    trial = Trial(as_learner(learner), rows)
    trial.fresh().prepare(Schema([]))  # a model that does not compile is one error, not a dozen
    return CHECKS.run(trial, repr(trial.learner), skip)


class Trial:
    """A learner, the samples, and the runs that several checks compare theirs with."""

    def __init__(self, learner: Learner, rows: int) -> None:
        self.learner, self.rows = learner, rows
        self.prompt = Sample.awkward(rows)
        self.late = self.prompt.disordered()
        self.plain = self.prompt.plain()

    def fresh(self, seed: int = 1) -> Learner:
        return self.learner.clone(seed)

    @cached_property
    def on_prompt(self) -> Ints:
        return self.prompt.play(self.fresh())

    @cached_property
    def on_late(self) -> Ints:
        return self.late.play(self.fresh())

    @cached_property
    def on_dicts(self) -> list[int]:
        learner, answers = self.fresh(), []
        for row, example in enumerate(self.plain.examples()):
            with self.plain.at(row):
                answers.append(class_code(learner.predict_one(example[0])))
                learner.learn_one(*example)
        return answers


CHECKS: Checklist[Trial] = Checklist()


@CHECKS.add
def known_classes(trial: Trial) -> None:
    """A prediction is a class that has been revealed, or an abstention."""
    learner, revealed = trial.fresh(), ARRIVAL
    for piece in trial.late.pieces():
        labels = piece.batch.labels
        so_far = np.maximum.accumulate(np.maximum(labels, revealed))
        predictions, revealed = piece.run(learner), so_far[-1]
        highest = np.maximum(so_far[labels == ARRIVAL], 0)
        require(predictions.shape == highest.shape, "it does not predict each row once.")
        for index in np.flatnonzero((predictions < ABSTAIN) | (predictions > highest)):
            raise AssertionError(
                f"it predicts class {predictions[index]}, when none above {highest[index]} has "
                f"been revealed. {trial.late.describe(piece.row(int(index)))}"
            )


@CHECKS.add
def block_size(trial: Trial) -> None:
    """How the stream is cut into blocks changes nothing."""
    cuts = [*range(1, 12), *range(12, trial.rows, 97)]
    for sample, expected in (trial.prompt, trial.on_prompt), (trial.late, trial.on_late):
        sample.require_same(expected, sample.play(trial.fresh(), *cuts), "in smaller blocks")


@CHECKS.add
def unrevealed_labels(trial: Trial) -> None:
    """A label changes no prediction that is made before it is revealed."""
    delayed = replace(trial.prompt, delay=_DELAY)
    for sample, expected in (trial.prompt, trial.on_prompt), (delayed, delayed.play(trial.fresh())):
        start = trial.rows // 2 if sample.delay else trial.rows // 4
        blind = start + sample.delay + 1
        found = sample.relabelled(start).play(trial.fresh())
        sample.require_same(expected[:blind], found[:blind], "with labels that are yet to come")


@CHECKS.add
def declared_classes(trial: Trial) -> None:
    """Declaring the classes, even some that never come, changes nothing."""
    found = replace(trial.prompt, declared=True).play(trial.fresh())
    trial.prompt.require_same(trial.on_prompt, found, "when the classes are declared")


@CHECKS.add
def read_only(trial: Trial) -> None:
    """The input is neither changed nor kept: it may be read-only, and may be reused."""
    learner, found = trial.fresh(), []
    for piece in trial.late.pieces(trial.rows // 2):
        arrays = {k: v for k, v in piece.batch._asdict().items() if isinstance(v, np.ndarray)}
        lent: dict[str, Any] = {name: array.copy() for name, array in arrays.items()}
        for array in lent.values():
            array.flags.writeable = False
        found += piece._replace(batch=piece.batch._replace(**lent)).play(learner).tolist()
        for original, array in zip(arrays.values(), lent.values(), strict=True):
            require(np.array_equal(original, array, equal_nan=True), "it changes its input.")
            array.flags.writeable = True
            array.fill(0)
    trial.late.require_same(trial.on_late, found, "when the input's memory is reused")


@CHECKS.add
def single_rows(trial: Trial) -> None:
    """``predict_one`` and ``learn_one`` give what blocks give."""
    expected = [ABSTAIN, *trial.plain.play(trial.fresh())[1:]]
    trial.plain.require_same(expected, trial.on_dicts, "when rows come one at a time")


@CHECKS.add
def serving(trial: Trial) -> None:
    """With ``entity`` and ``id`` they do so too when labels come late and out of order."""
    sample = trial.late.narrow()
    expected = sample.play(trial.fresh())
    sample.require_same(expected, sample.serve(trial.fresh()), "when it is served row by row")


@CHECKS.add
def pure_predictions(trial: Trial) -> None:
    """Predicting more often, or less, changes no later answer."""
    learner, examples = trial.fresh(), trial.plain.examples()
    found = trial.on_dicts.copy()
    for row, (x, label, weight) in enumerate(examples):
        with trial.plain.at(row):
            if row % 3:
                learner.predict_proba_one(examples[-row][0])
                found[row] = class_code(learner.predict_one(x))
            if row % 2:
                learner.predict_one(examples[-row][0])
            learner.learn_one(x, label, weight)
    trial.plain.require_same(trial.on_dicts, found, "when other rows are predicted in between")


@CHECKS.add
def probabilities(trial: Trial) -> None:
    """They are finite, sum to 1 and favour the predicted class, whatever the row holds."""
    learner = trial.fresh()
    require(learner.predict_proba_one({}) == {}, "it gives probabilities before it knows a class.")
    for row, (x, label, weight) in enumerate(trial.prompt.examples()):
        with trial.prompt.at(row):
            if label is not None:
                learner.learn_one(MappingProxyType(x), label, weight)
            _require_probabilities(learner, x, "that row")
            if row % 10 == 9:
                _require_probabilities(learner, _STRANGE_ROW, f"{_STRANGE_ROW}")


def _require_probabilities(learner: Learner, x: dict[Hashable, object], subject: str) -> None:
    asked = MappingProxyType(x)
    shares, predicted = learner.predict_proba_one(asked), learner.predict_one(asked)
    if predicted is None and not shares:
        return
    sound = all(share >= 0 for share in shares.values()) and math.isclose(sum(shares.values()), 1)
    if sound and (predicted is None or shares[predicted] >= max(shares.values()) - 1e-9):
        return
    shown = ", ".join(f"{label} {share:.3g}" for label, share in shares.items())
    fault = f"predicts {predicted} from" if sound else "gives"
    raise AssertionError(
        f"after learning the row that follows, it {fault} the probabilities {shown} for {subject}"
    )


@CHECKS.add
def seeds(trial: Trial) -> None:
    """One seed gives one result. If there is a ``seed`` parameter, another seed gives another."""
    trial.prompt.require_same(trial.on_prompt, trial.prompt.play(trial.fresh()), "in a second run")
    if "seed" in trial.learner.parameters():
        first, second = (_answers(trial.learner.replace(seed=seed), trial) for seed in (1, 2))
        require(first != second, "seeds 1 and 2 give the same answers.")


def _answers(learner: Learner, trial: Trial) -> list[object]:
    predictions = trial.prompt.play(learner).tolist()
    return predictions + [learner.predict_proba_one(x) for x, _, _ in trial.plain.examples()[-50:]]


@CHECKS.add
def jobs(trial: Trial) -> None:
    """The number of threads changes nothing."""
    trial.late.require_same(
        trial.on_late, trial.late.play(trial.fresh(), jobs=3), "with three jobs"
    )


@CHECKS.add
def clones(trial: Trial) -> None:
    """The clone of a trained learner is untrained, and shares nothing with it."""
    learner, found = trial.fresh(), []
    for index, piece in enumerate(trial.late.pieces()):
        if index == 1:
            trial.prompt.require_same(
                trial.on_prompt, trial.prompt.play(learner.clone()), "in a clone"
            )
        found += piece.play(learner).tolist()
    trial.late.require_same(trial.on_late, found, "when a clone learns")


@CHECKS.add
def resuming(trial: Trial) -> None:
    """A pickle, or the state that a checkpoint holds, continues as the learner would have."""
    learner, found = trial.fresh(), []
    cuts = 1, trial.rows // 2, trial.rows * 3 // 4, trial.rows * 7 // 8
    for index, piece in enumerate(trial.late.pieces(*cuts)):
        if index % 2:
            learner = pickled(learner)
        else:
            state, learner = learner.state(), trial.fresh()
            learner.restore({name: array.copy() for name, array in state.items()})
        found += piece.play(learner).tolist()
    trial.late.require_same(trial.on_late, found, "after saving and resuming")


@CHECKS.add
def reset(trial: Trial) -> None:
    """After ``reset``, which wrappers and ensembles call, nothing is left of what was learned."""
    cut = trial.rows * 2 // 3
    sample = replace(trial.prompt, declared=True)
    engines, rests = [], []
    for version in sample, sample.relabelled(0, cut):
        engine = Engine([trial.learner.build_member(Seed())], Schema([]))
        pieces = version.pieces(cut)
        for _ in range(2):
            next(pieces).run(engine)
        engines.append(engine)
        rests.append(next(pieces))

    # What the driver knows is not the model's to forget, so both are given the same.
    first, second = (engine.drivers[0] for engine in engines)
    for driver in first, second:
        driver.make_room(2 * len(rests[0].batch.schema.classes), 0, 0)
    second.history.load(first.history.dump())
    first.row.classes = second.row.classes = max(first.row.classes, second.row.classes)
    share_draws(first, second)
    _reset(first)
    _reset(second)
    expected, found = (
        np.pad(rest.run(engine), (cut, 0)) for engine, rest in zip(engines, rests, strict=True)
    )
    sample.require_same(expected, found, "with what was learned before a reset")


@kernel
def _reset(driver: Driver) -> None:
    driver.model.reset()


@CHECKS.add
def spec(trial: Trial) -> None:
    """Its ``repr`` is a spec that builds it again."""
    require_spec(trial.learner)
