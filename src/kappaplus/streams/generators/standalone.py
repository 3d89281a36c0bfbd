"""The generators that make their rows themselves, by name. A new one is listed here."""

from kappaplus.streams.generators.agrawal import Agrawal
from kappaplus.streams.generators.drift import Drift
from kappaplus.streams.generators.generator import Synthetic
from kappaplus.streams.generators.moving import Hyperplane, RandomRBF
from kappaplus.streams.generators.rules import LED, SEA, STAGGER, Sine

STANDALONE: dict[str, type[Synthetic]] = {
    kind.__name__: kind for kind in (SEA, Agrawal, Hyperplane, RandomRBF, LED, STAGGER, Sine, Drift)
}
