"""A pool of classifiers that each learn one chunk and then only vote."""

import numpy as np

from kappaplus.common.arrays import FloatCube, Floats
from kappaplus.compiled import State, interpreted, scratch, sized
from kappaplus.compiled.vectors import add_shares, argmax, fill
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row

LARGEST_POOL, LARGEST_CHUNK = 1_000, 10_000


class Committee(State, dynamic=("vote", "poll", "train")):
    """The owner sets the weights once a chunk, in NumPy, from the members' `opinions` of it."""

    members: list[Classifier]
    chunk: RecentRows
    soft: bool  # whether a member spreads its weight over the classes, or gives it all to one
    seed: int
    capacity: int
    rows: int

    size: int
    chunks: int  # that have ended
    weights: Floats = sized("capacity")
    opinions: FloatCube = scratch("capacity", "rows", "classes")  # as probabilities
    votes: Floats = scratch("classes")

    def __init__(self, members: list[Classifier], rows: int, seed: int, *, soft: bool) -> None:
        super().__init__(
            members=members,
            chunk=RecentRows(capacity=rows),
            soft=soft,
            seed=seed,
            capacity=len(members),
            rows=rows,
        )

    def vote(self, row: Row) -> Floats:
        fill(self.votes, 0.0)
        for member in range(self.size):
            if self.weights[member] > 0:
                vote = self.members[member].vote(row)
                if self.soft:
                    add_shares(self.votes, vote, self.weights[member])
                else:
                    self.votes[argmax(vote)] += self.weights[member]
        return self.votes

    def poll(self, first: int, stop: int, row: Row) -> None:
        """Ask these members about the whole chunk. That leaves its newest row shown."""
        for index in range(self.rows):
            self.chunk.show(index, row)
            for member in range(first, stop):
                fill(self.opinions[member, index], 0.0)
                add_shares(self.opinions[member, index], self.members[member].vote(row), 1.0)

    def train(self, member: int, extra: RecentRows, row: Row) -> None:
        """Make a member anew from the chunk and some ``extra`` rows, and poll it."""
        self.size = max(self.size, member + 1)
        self.members[member].reset()
        self.chunk.teach(self.members[member], row)
        extra.teach(self.members[member], row)
        self.poll(member, member + 1, row)

    def end_chunk(self) -> None:
        self.chunk.seen = 0
        self.chunks += 1

    def clear(self) -> None:
        self.size = self.chunks = self.chunk.seen = 0

    @interpreted
    def mistakes(self) -> np.ndarray:
        """The rows of the chunk that `vote` gets wrong, once every member was polled."""
        opinions = self.opinions[: self.size]
        if not self.soft:
            opinions = opinions.argmax(axis=2, keepdims=True) == np.arange(opinions.shape[2])
        tallies = np.einsum("m,mrc->rc", self.weights[: self.size], opinions)
        return tallies.argmax(axis=1) != self.chunk.labels

    @interpreted
    def generator(self) -> np.random.Generator:
        """For this chunk, so that no generator has to be saved."""
        return np.random.default_rng([self.seed, self.chunks])
