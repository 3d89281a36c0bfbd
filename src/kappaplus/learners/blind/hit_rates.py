"""Probabilities for a baseline that only guesses a class."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, inline, kernel, sized
from kappaplus.compiled.vectors import fill

_TINY = 1e-300


@kernel
@inline
def put_first(guess: int, classes: int, votes: Floats) -> Floats:
    """Raise the vote for a guess, if need be, until it just wins."""
    for label in range(classes):
        if label != guess and votes[label] >= votes[guess]:
            votes[guess] = votes[label] * (1 + 1e-9) + _TINY
    return votes


class HitRates(State):
    """How often a guess of each class was right. The other classes share the rest by frequency."""

    guessed: Floats = sized("classes")
    right: Floats = sized("classes")
    labels: Floats = sized("classes")
    all_guessed: float
    all_right: float
    all_labels: float

    @inline
    def add(self, guess: int, label: int, weight: float) -> None:
        hit = weight * (guess == label)
        self.guessed[guess] += weight
        self.right[guess] += hit
        self.labels[label] += weight
        self.all_guessed += weight
        self.all_right += hit
        self.all_labels += weight

    def shares(self, guess: int, classes: int, votes: Floats) -> Floats:
        """A class that was seldom guessed leans on the hit rate of all guesses."""
        usual = (self.all_right + 0.5) / (self.all_guessed + 1)
        hit = (self.right[guess] + usual) / (self.guessed[guess] + 1)
        others = max(self.all_labels - self.labels[guess], 1e-9)
        for label in range(classes):
            votes[label] = hit if label == guess else (1 - hit) * self.labels[label] / others
        return put_first(guess, classes, votes)

    def forget_guesses(self) -> None:
        """For when the way of guessing has changed."""
        fill(self.guessed, 0.0)
        fill(self.right, 0.0)
        self.all_right = self.all_guessed = 0.0

    def reset(self) -> None:
        self.forget_guesses()
        fill(self.labels, 0.0)
        self.all_labels = 0.0
