"""The generators that make their rows themselves, by name. A new one is listed here."""

from kappaplus.streams.generators.agrawal import Agrawal
from kappaplus.streams.generators.drift import Drift
from kappaplus.streams.generators.generator import Synthetic
from kappaplus.streams.generators.imbalanced import Imbalanced
from kappaplus.streams.generators.moving import Hyperplane, RandomRBF
from kappaplus.streams.generators.random_tree import RandomTree
from kappaplus.streams.generators.rules import LED, SEA, STAGGER, Mixed, Sine
from kappaplus.streams.generators.waveform import Waveform

STANDALONE: dict[str, type[Synthetic]] = {
    kind.__name__: kind
    for kind in (
        SEA,
        Agrawal,
        Hyperplane,
        RandomRBF,
        LED,
        STAGGER,
        Sine,
        Mixed,
        Waveform,
        RandomTree,
        Imbalanced,
        Drift,
    )
}
