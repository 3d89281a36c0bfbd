"""On a long stream, experts that do not pay for their time sleep."""

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, interpreted, scratch, sized
from kappaplus.learners.temporal.setback import Setback
from kappaplus.learners.temporal.stack import Stack

_FIRST_REVIEW, _REVIEW_EVERY = 1 << 15, 4096  # labels
_SOLVED = 0.005  # the usual miss, under which reviews start at once
_FIRST_NAP, _LONGEST_NAP = 1 << 15, 1 << 17
_REMEMBERED = 1800  # mistakes, roughly, by the stack's filter

# What an expert must gain to stay awake, in nats for each mistake of the stack. It is asked for
# in full only once the stream is long enough for time to matter.
_PRICE, _FULL_PRICE_AT = 0.02, 100_000
_ROW_PRICE, _MOST_ROWS = 2e-4, 20_000  # nats for each label too, as time goes by the row
_BY_CHANCE = 2.0  # nats that an expert may seem to gain without any evidence


class Sleep(State):
    """A sleeping expert neither advises nor learns. It wakes for a trial after a nap that doubles
    each time, and at once if the stack starts to do much worse."""

    stack: Stack = scratch()
    bounds: Ints = scratch()  # expert i holds the opinions from bounds[i] up to bounds[i + 1]
    prices: Floats = scratch()  # as multiples of the usual; 0 for an expert that never sleeps
    setback: Setback
    experts: int
    awake: int = -1  # a bit for each expert
    labels: int
    mistakes: float
    mistakes_at_waking: Floats = sized("experts")
    naps: Ints = sized("experts", fill=_FIRST_NAP)
    wakes_at: Ints = sized("experts")

    def __init__(self, stack: Stack, bounds: Ints, prices: Floats) -> None:
        setback = Setback(factor=3.0, threshold=30.0)
        super().__init__(
            stack=stack, bounds=bounds, prices=prices, setback=setback, experts=len(prices)
        )

    @inline
    def count(self, miss: float) -> None:
        self.labels += 1
        self.mistakes += miss
        alarmed = self.setback.add(miss)
        if alarmed or self.labels % _REVIEW_EVERY == 0:
            self.review(alarmed)

    @interpreted
    def review(self, alarmed: bool) -> None:
        ripe = self.labels >= _FIRST_REVIEW or self.setback.usual < _SOLVED
        if ripe and not alarmed and self.setback.settled >= _REVIEW_EVERY:
            self._send_to_sleep()
        for expert in range(self.experts):
            if not self.awake >> expert & 1 and (alarmed or self.labels >= self.wakes_at[expert]):
                self.awake |= 1 << expert
                self.mistakes_at_waking[expert] = self.mistakes
                self.stack.admit(self._opinions(expert))

    def _send_to_sleep(self) -> None:
        """One at a time, since of two experts that know the same, one is needed."""
        while payments := {
            expert: self._payment(expert)
            for expert in range(self.experts)
            if self.awake >> expert & 1 and self.prices[expert] > 0
        }:
            expert = min(payments, key=payments.__getitem__)
            if payments[expert] >= 1:
                return
            self.awake &= ~(1 << expert)
            self.wakes_at[expert] = self.labels + self.naps[expert]
            self.naps[expert] = min(2 * self.naps[expert], _LONGEST_NAP)
            self.stack.dismiss(self._opinions(expert))

    def _payment(self, expert: int) -> float:
        """What an expert gains, over what it must."""
        mistakes = min(self.mistakes - self.mistakes_at_waking[expert], _REMEMBERED)
        usual = _PRICE * min(self.labels / _FULL_PRICE_AT, 1.0) * mistakes
        price = self.prices[expert] * (usual + _ROW_PRICE * min(self.labels, _MOST_ROWS))
        return float(self.stack.gain(self._opinions(expert)) / (_BY_CHANCE + price))

    def _opinions(self, expert: int) -> range:
        return range(self.bounds[expert], self.bounds[expert + 1])
