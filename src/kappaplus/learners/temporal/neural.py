"""The expert that is a network, trained on each new label and on rows replayed from memory."""

from kappaplus.common.arrays import FloatCube, FloatMatrix, IntMatrix, Ints
from kappaplus.compiled import sized
from kappaplus.compiled.random import Random, Seed
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.encoder import Encoder
from kappaplus.learners.temporal.expert import Expert, affordable, copy_matrix
from kappaplus.learners.temporal.network import Network

_MEMORY = 4096  # rows
_REPLAYS = 3  # for each label
_CALM = 0.02  # the recent surprise under which replays are not worth their time
_RECENT = 0.02  # the rate at which surprise fades


class NeuralExpert(Expert):
    """Its opinions come from the latest weights and from their moving average."""

    encoder: Encoder
    network: Network
    random: Random
    surprise: float = 1.0  # the probability that recent labels lacked

    views: int
    description: FloatMatrix = sized("views", "features")
    waiting: FloatCube = sized("tickets", "views", "features")

    memory: int
    learned: int
    descriptions: FloatCube = sized("memory", "views", "features")
    pasts: IntMatrix = sized("memory", "past")
    labels: Ints = sized("memory")

    def __init__(self, encoder: Encoder, widths: tuple[int, ...], seed: Seed) -> None:
        network, random = Network(widths, seed.child(0)), Random(seed.child(1))
        super().__init__(
            opinions=2, encoder=encoder, views=encoder.views, network=network, random=random
        )

    def resize(self, sizes: Layout) -> None:
        if self.learned == 0:
            self.memory = max(self.memory, affordable(_MEMORY, sizes))
        self.network.size_for(self.encoder.size_for(sizes["features"]), sizes["classes"])
        super().resize(sizes)

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        self.encoder.describe(row, self.description)
        signal = self.encoder.encode(self.description, row.past, row.is_nominal)
        self.network.predict(signal, False, row.classes, advice[0])
        self.network.predict(signal, True, row.classes, advice[1])

    def observe(self, row: Row) -> None:
        self.encoder.observe(row, self.description)
        copy_matrix(self.description, self.waiting[row.ticket])

    def learn(self, row: Row, label: int, weight: float) -> None:
        slot = self.learned % self.memory
        copy_matrix(self.waiting[row.ticket], self.descriptions[slot])
        for lag in range(self.encoder.lags):
            self.pasts[slot, lag] = row.past[lag]
        self.labels[slot] = label
        for _ in range(_REPLAYS if self.surprise > _CALM else 0):
            draw = self.random.uniform()
            age = int(min(self.learned, self.memory) * draw * draw)  # recent rows more often
            self.train(row, (self.learned - age) % self.memory, False)
        self.surprise += _RECENT * (1 - self.train(row, slot, True) - self.surprise)
        self.learned += 1

    def train(self, row: Row, slot: int, fresh: bool) -> float:
        signal = self.encoder.encode(self.descriptions[slot], self.pasts[slot], row.is_nominal)
        return self.network.train(signal, self.labels[slot], row.classes, fresh)
