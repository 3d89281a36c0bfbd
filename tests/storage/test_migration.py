import numpy as np
import pytest

import kappaplus as kp
from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, scratch, sized


class Leaf(State):
    size: int = 2
    counts: Floats = sized("size")


class Twig(State):
    leaves: list[Leaf]
    total: float


class BufferedLeaf(State, stored_as="Leaf"):
    size: int = 2
    counts: Floats = sized("size")
    buffer: Floats = scratch("size")
    stamp: int = scratch(fill=-1)
    helper: Leaf = scratch()


class WideLeaf(State, stored_as="Leaf", version=2):
    size: int = 2
    table: FloatMatrix = sized("size", 1)
    rate: float = 0.5

    def upgrade(self, saved, version):
        saved["table"] = saved["counts"][:, None]
        saved.start_new("rate")


class LongerTwig(State, stored_as="Twig", version=2):
    leaves: list[WideLeaf]
    weight: float

    def upgrade(self, saved, version):
        saved.rename("total", "weight")
        saved.rename("leaves.0", "leaves.1")
        saved.start_new("leaves.0")


def built(state):
    state.resize({})
    return state


def old_leaf():
    return Leaf(size=3, counts=np.array([1.0, 2.0, 3.0]))


def test_scratch_is_not_saved_and_adding_it_needs_no_version():
    leaf = built(BufferedLeaf(helper=Leaf()))
    leaf.stamp = 7
    leaf.load(old_leaf().dump())
    assert (leaf.counts.tolist(), len(leaf.buffer), leaf.stamp) == ([1, 2, 3], 3, -1)
    assert leaf.dump().keys() == old_leaf().dump().keys()


@pytest.mark.parametrize("first_format", [False, True])
def test_each_class_upgrades_its_own_fields_once(first_format):
    saved = Twig(leaves=[old_leaf()], total=6).dump()
    saved = {name: array for name, array in saved.items() if not (first_format and "@" in name)}
    for _ in range(2):
        twig = built(LongerTwig(leaves=[WideLeaf(), WideLeaf()]))
        twig.load(saved)
        assert [leaf.table.tolist() for leaf in twig.leaves] == [[[0], [0]], [[1], [2], [3]]]
        assert (twig.weight, twig.leaves[1].rate) == (6, 0.5)
        saved = twig.dump()


def test_what_does_not_fit_is_refused():
    class Unversioned(State, stored_as="Leaf"):
        added: int

    with pytest.raises(kp.InputError, match="has no added"):
        Unversioned().load(old_leaf().dump())
    with pytest.raises(kp.InputError, match="later version"):
        built(Leaf()).load(built(WideLeaf()).dump())
    with pytest.raises(kp.InputError, match="holds a Leaf where a Twig belongs"):
        Twig(leaves=[]).load(old_leaf().dump())
    with pytest.raises(kp.InputError, match=r"more parts than this: leaves\.0"):
        Twig(leaves=[]).load(Twig(leaves=[old_leaf()]).dump())
