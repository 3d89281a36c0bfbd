"""The evolutionary-adapted ensemble."""

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import interpreted, scratch
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import members
from kappaplus.learners.literature.committee import LARGEST_CHUNK, LARGEST_POOL, Committee
from kappaplus.recipes.parameters import parameter

_MUTATION_CHANCE, _MUTATION_SIZE = 0.1, 0.1


class EAE(Learner):
    """Evolves a small committee from a pool of classifiers (loosely reconstructs Jackowski 2014).

    After each chunk, an evolutionary search picks ``n_models`` voters and their weights. The pool
    gains a member only when the chunk's error is ``margin`` above the mean so far. Built from the
    abstract. Our choices: the parameters, that rule, the operators, naive Bayes members, and
    replacing the longest idle one once there are ``n_stored``.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of seats on the committee.
        n_stored: The most members in the pool.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        margin: How far a chunk's error must be above the mean for the pool to gain a member.
        population: The number of candidate committees in the search.
        generations: The number of rounds of the search.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.EAE(chunk_size=48)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("NaiveBayes", kw_only=False)
    n_models: int = parameter(5, at_least=1, at_most=LARGEST_POOL)
    n_stored: int = parameter(30, at_least=1, at_most=LARGEST_POOL)
    chunk_size: int = parameter(250, at_least=2, at_most=LARGEST_CHUNK)
    margin: float = parameter(0.05, at_least=0, at_most=1)
    population: int = parameter(50, at_least=2, at_most=1_000)
    generations: int = parameter(30, at_least=1, at_most=10_000)
    seed: int | None = parameter(None, at_least=0)

    @property
    def models_of_each(self) -> int:
        return self.n_stored

    def build(self, seed: Seed) -> Classifier:
        pool = members(self.learner, self.models_of_each, seed)
        return EvolvedModel(
            committee=Committee(pool, self.chunk_size, seed.number(), soft=True),
            no_extra_rows=RecentRows(),
            margin=self.margin,
            population=self.population,
            generations=self.generations,
            voters=np.zeros(self.n_models, np.int64),
            shares=np.ones(self.n_models),
            last_voted=np.zeros(self.n_stored, np.int64),
        )


class EvolvedModel(Classifier):
    """A *candidate* is a list of voters, as places in the pool, and their shares of the vote."""

    committee: Committee
    no_extra_rows: RecentRows = scratch()
    margin: float
    population: int
    generations: int

    voters: Ints
    shares: Floats
    last_voted: Ints
    summed_errors: float  # over the chunks so far
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        return self.committee.vote(row)

    def learn(self, row: Row, label: int, weight: float) -> None:
        committee = self.committee
        if committee.chunk.add(row, label, weight):
            committee.poll(0, committee.size, row)
            if committee.size == 0 or self.has_drifted():
                committee.train(self.vacate(), self.no_extra_rows, row)
            self.evolve(row.classes)
            committee.end_chunk()

    @interpreted
    def has_drifted(self) -> bool:
        error = float(self.committee.mistakes().mean())
        usual = self.summed_errors / self.committee.chunks
        self.summed_errors += error
        return error > usual + self.margin

    @interpreted
    def vacate(self) -> int:
        committee = self.committee
        full = committee.size == committee.capacity
        member = int(self.last_voted.argmin()) if full else committee.size
        self.last_voted[member] = committee.chunks
        return member

    @interpreted
    def evolve(self, classes: int) -> None:
        """The fittest candidate always comes first, starting with the present committee."""
        committee, random = self.committee, self.committee.generator()
        size, shape = committee.size, (self.population, len(self.voters))
        voters, shares = random.integers(size, size=shape), random.random(shape)
        if committee.chunks:
            voters[0], shares[0] = self.voters, self.shares
        leads = _leads(committee.opinions[:size, :, :classes], committee.chunk.labels)
        for generation in range(self.generations + 1):
            if generation:
                voters, shares = _offspring(voters, shares, size, random)
            tallies = np.einsum("ps,psor->por", shares, leads[voters])
            ranking = np.argsort(-(tallies > 0).all(axis=1).sum(axis=1), kind="stable")
            voters, shares = voters[ranking], shares[ranking]
        self.voters[:], self.shares[:] = voters[0], shares[0]
        committee.weights[:] = np.bincount(self.voters, self.shares, committee.capacity)
        self.last_voted[self.voters] = committee.chunks
        if not committee.chunks:
            self.summed_errors = float(committee.mistakes().mean())

    def reset(self) -> None:
        self.committee.clear()


def _leads(opinions: FloatCube, labels: Ints) -> FloatCube:
    """How far each member puts the right class above each other class, on each row. A weighted sum
    of members is right on a row if all of its leads there are positive."""
    rows, classes = np.arange(len(labels)), opinions.shape[2]
    others = (labels + np.arange(1, classes)[:, None]) % classes
    return np.ascontiguousarray(opinions[:, None, rows, labels] - opinions[:, rows, others])


def _offspring(
    voters: IntMatrix, shares: FloatMatrix, size: int, random: np.random.Generator
) -> tuple[IntMatrix, FloatMatrix]:
    """Of ranked candidates: tournaments of two, uniform crossover, mutation, and the best as is."""
    population, seats = shape = voters.shape
    mothers, fathers = random.integers(population, size=(2, 2, population, 1)).min(axis=0)
    genes = np.where(random.random(shape) < 0.5, mothers, fathers), np.arange(seats)
    replaced = random.random(shape) < _MUTATION_CHANCE
    new_voters = np.where(replaced, random.integers(size, size=shape), voters[genes])
    new_shares = np.abs(shares[genes] + random.normal(0, _MUTATION_SIZE, shape))
    new_shares /= new_shares.max(axis=1, keepdims=True)
    new_voters[0], new_shares[0] = voters[0], shares[0]
    return new_voters, new_shares
