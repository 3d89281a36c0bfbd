"""The expert that is a network, trained on each new label and on rows replayed from memory."""

from kappaplus.common.arrays import FloatMatrix
from kappaplus.compiled.random import Random, Seed
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.expert import Expert, affordable
from kappaplus.learners.temporal.inputs import NetworkInputs
from kappaplus.learners.temporal.network import Network

_REACH = 4096  # rows
_REPLAYS = 3  # for each label
_CALM = 0.02  # the recent surprise under which replays are not worth their time
_RECENT = 0.02  # the rate at which surprise fades


class NeuralExpert(Expert, version=2):
    """Its opinions come from the latest weights and from their moving average."""

    inputs: NetworkInputs
    network: Network
    random: Random
    surprise: float = 1.0  # the probability that recent labels lacked
    reach: int

    price = 1.0

    def __init__(self, inputs: NetworkInputs, widths: tuple[int, ...], seed: Seed) -> None:
        network, random = Network(widths, seed.child(0)), Random(seed.child(1))
        super().__init__(opinions=2, inputs=inputs, network=network, random=random)

    def resize(self, sizes: Layout) -> None:
        self.reach = affordable(_REACH, sizes)
        self.network.size_for(self.inputs.size_for(sizes["features"]), sizes["classes"])
        super().resize(sizes)

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        signal = self.inputs.encode(self.inputs.memory.described.values, row.is_nominal)
        self.network.predict(signal, False, row.classes, advice[0])
        self.network.predict(signal, True, row.classes, advice[1])

    def learn(self, row: Row, label: int, weight: float) -> None:
        reach = min(self.inputs.memory.rows.size() - 1, self.reach)
        for _ in range(_REPLAYS if self.surprise > _CALM else 0):
            draw = self.random.uniform()
            self.train(row, int(reach * draw * draw), False)  # recent rows more often
        self.surprise += _RECENT * (1 - self.train(row, 0, True) - self.surprise)

    def train(self, row: Row, age: int, fresh: bool) -> float:
        rows = self.inputs.memory.rows
        signal = self.inputs.encode(rows.values[rows.slot(age)], row.is_nominal)
        return self.network.train(signal, rows.labels[rows.slot(age)], row.classes, fresh)
