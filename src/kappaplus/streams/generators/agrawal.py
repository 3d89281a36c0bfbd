"""Agrawal's loan applicants. Money is in thousands until a chunk is put together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import Concept, Random, nominal
from kappaplus.streams.stream import Block, Feature

_NOMINAL_VALUES = {"education": range(5), "car": range(1, 21), "zipcode": range(9)}
_MONEY = ("salary", "commission", "house_value", "loan")


class Applicants(NamedTuple):
    salary: Floats
    commission: Floats
    age: Floats
    education: Floats
    car: Floats
    zipcode: Floats
    house_value: Floats
    house_years: Floats
    loan: Floats


class Agrawal(Concept):
    """Nine facts about a loan applicant (Agrawal, Imielinski and Swami, 1993).

    House values keep their full range, where MOA clips most of them to 135,000.

    Args:
        function: One of ten rules for approval, which is class 0.
        perturbation: After labelling, each numeric input moves by up to this share of its range.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> kp.Agrawal(function=5).schema.features[0].name
        'salary'
    """

    function: int = parameter(1, at_least=1, at_most=10)
    perturbation: float = parameter(0.05, at_least=0, at_most=1)

    def _features(self) -> list[Feature]:
        return [
            nominal(name, _NOMINAL_VALUES[name]) if name in _NOMINAL_VALUES else Feature(name)
            for name in Applicants._fields
        ]

    def _chunks(self, random: Random) -> Iterator[Block]:
        size = self._chunk_size()
        units = np.array([1000.0 if name in _MONEY else 1.0 for name in Applicants._fields])
        while True:
            applicants = _draw(size, random)
            refused = ~_approved(applicants, self.function)
            x = np.stack(_perturb(applicants, self.perturbation, random), axis=1)
            x *= units
            yield Block(x, refused.astype(np.int64))


def _draw(size: int, random: Random) -> Applicants:
    def whole(low: int, high: int) -> Floats:
        return random.integers(low, high + 1, size).astype(np.float64)

    salary, zipcode = random.uniform(20, 150, size), whole(0, 8)
    return Applicants(
        salary=salary,
        commission=random.uniform(10, 75, size) * (salary < 75),
        age=whole(20, 80),
        education=whole(0, 4),
        car=whole(0, 19),
        zipcode=zipcode,
        house_value=100 * (9 - zipcode) * random.uniform(0.5, 1.5, size),
        house_years=whole(1, 30),
        loan=random.uniform(0, 500, size),
    )


def _approved(people: Applicants, function: int) -> np.ndarray:
    age_group = (people.age >= 40).astype(np.int64) + (people.age >= 60)

    def within(values: Floats, *by_age_group: tuple[int, int]) -> np.ndarray:
        low, high = np.array(by_age_group, dtype=np.float64).T
        return (low.take(age_group) <= values) & (values <= high.take(age_group))

    def well_paid(income: Floats) -> np.ndarray:
        return within(income, (50, 100), (75, 125), (25, 75))

    def educated() -> np.ndarray:
        return within(people.education, (0, 1), (1, 3), (2, 4))

    income = people.salary + people.commission
    disposable = 2 * income / 3
    match function:
        case 1:
            return age_group != 1
        case 2:
            return well_paid(people.salary)
        case 3:
            return educated()
        case 4:
            modest = within(people.salary, (25, 75), (50, 100), (50, 100))
            return np.where(educated(), modest, well_paid(people.salary))
        case 5:
            if_well_paid = within(people.loan, (100, 300), (200, 400), (300, 500))
            otherwise = within(people.loan, (200, 400), (300, 500), (100, 300))
            return np.where(well_paid(people.salary), if_well_paid, otherwise)
        case 6:
            return well_paid(income)
        case 7:
            return disposable - people.loan / 5 > 20
        case 8:
            return disposable - 5 * people.education > 20
        case 9:
            return disposable - 5 * people.education - people.loan / 5 > 10
        case _:
            equity = people.house_value * np.maximum(0, people.house_years - 20) / 10
            return disposable - 5 * people.education + equity / 5 > 10


def _perturb(people: Applicants, share: float, random: Random) -> Applicants:
    def moved(values: Floats, low: float, high: float, span: Floats | None = None) -> Floats:
        step = random.uniform(-share, share, len(values)) * (high - low if span is None else span)
        return (values + step).clip(low, high)

    return people._replace(
        salary=moved(people.salary, 20, 150),
        commission=moved(people.commission, 10, 75) * (people.commission > 0),
        age=moved(people.age, 20, 80).round(),
        house_value=moved(people.house_value, 0, 1350, span=100 * (9 - people.zipcode)),
        house_years=moved(people.house_years, 1, 30).round(),
        loan=moved(people.loan, 0, 500),
    )
