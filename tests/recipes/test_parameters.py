import inspect
import math
from typing import Literal

import numpy as np
import pytest

from kappaplus import InputError
from kappaplus.recipes.parameters import Recipe, parameter


class Cake(Recipe):
    flavour: Literal["plain", "lemon"] = parameter("plain", kw_only=False)
    layers: int = parameter(1, at_least=1, at_most=1000)
    sugar: float = parameter(0.5, above=0, below=1)
    iced: bool = parameter(False)
    candles: int | None = parameter(None, at_least=0)

    def check(self):
        if self.candles and not self.iced:
            raise InputError("Candles need icing.")


class Party(Recipe):
    cakes: list[Cake] = parameter(kw_only=False)


def test_repr_shows_only_what_is_not_default():
    assert repr(Cake(sugar=0.5)) == "Cake()"
    assert repr(Cake("LEMON", layers=2.0)) == "Cake('lemon', layers=2)"


def test_numbers_become_plain():
    cake = Cake(layers=np.int8(3), sugar=np.float32(0.25), iced=np.True_)
    assert [type(value) for value in (cake.layers, cake.sugar, cake.iced)] == [int, float, bool]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layers": 0}, "layers must be at least 1 and at most 1,000, not 0"),
        ({"layers": 1.5}, "a whole number"),
        ({"layers": True}, "a whole number"),
        ({"layers": math.inf}, "a whole number"),
        ({"layers": 10**5000}, "a whole number"),
        ({"layers": None}, "a whole number"),
        ({"sugar": 1}, "above 0 and below 1"),
        ({"sugar": math.nan}, "a number"),
        ({"sugar": 10**400}, "a number"),
        ({"sugar": "0.5"}, "a number"),
        ({"iced": 1}, "True or False"),
        ({"flavour": "lime"}, "one of 'plain', 'lemon'"),
        ({"flavour": 10**5000}, "one of 'plain', 'lemon'"),
        ({"layer": 2}, "Did you mean layers"),
        ({"self": 2}, "It has: flavour, layers"),
        ({"candles": 3}, "Candles need icing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_values_are_refused_briefly(arguments, message):
    with pytest.raises(InputError, match=message) as caught:
        Cake(**arguments)
    assert len(str(caught.value)) < 150


def test_misplaced_arguments_are_refused():
    with pytest.raises(InputError, match="as in layers="):
        Cake("plain", 2)
    with pytest.raises(InputError, match="flavour twice"):
        Cake("plain", flavour="lemon")
    with pytest.raises(InputError, match="needs its cakes"):
        Party()


def test_replace_checks_and_leaves_the_original():
    cake = Cake(layers=2)
    assert repr(cake.replace(iced=True)) == "Cake(layers=2, iced=True)"
    assert not cake.iced
    with pytest.raises(InputError):
        cake.replace(layers=-1)


def test_help_shows_the_parameters():
    expected = "(flavour='plain', *, layers=1, sugar=0.5, iced=False, candles=None)"
    assert str(inspect.signature(Cake)) == expected


def test_walk_reaches_into_lists():
    party = Party([Cake(), Cake("lemon")])
    assert list(party.walk()) == [party, *party.cakes]
