import numpy as np
import pytest
from scipy.stats import entropy, norm

import kappaplus as kp
from kappaplus.learners.trees.nodes import AT_MOST, EQUALS, LEAF, MULTIWAY


def core(learner):
    return learner._engine.drivers[0].model.tree


def root_test(learner):
    nodes = core(learner).nodes
    return nodes.kind[nodes.root()], nodes.column[nodes.root()], nodes.threshold[nodes.root()]


def gain(branches):
    branches = np.array(branches)
    sizes = branches.sum(axis=1)
    if (sizes > 0.01 * sizes.sum()).sum() < 2:
        return -np.inf
    after = sum(
        size * entropy(row, base=2) for size, row in zip(sizes, branches, strict=True) if size
    )
    return entropy(branches.sum(axis=0), base=2) - after / sizes.sum()


def numeric_tests(values, y):
    classes = [values[y == label] for label in np.unique(y)]
    for step in range(1, 11):
        t = values.min() + step * np.ptp(values) / 11
        left = [
            len(v)
            * (0 if t < v.min() else 1 if t >= v.max() else norm.cdf(t, v.mean(), v.std(ddof=1)))
            for v in classes
        ]
        yield gain([left, np.bincount(y) - left]), AT_MOST, t


def nominal_tests(codes, y):
    table = np.array(
        [np.bincount(y[codes == v], minlength=y.max() + 1) for v in range(codes.max() + 1)]
    )
    yield gain(table), MULTIWAY, 0
    for code, counts in enumerate(table):
        yield gain([counts, table.sum(axis=0) - counts]), EQUALS, code


def by_first_appearance(values):
    codes = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values])


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_the_first_split_is_the_best_by_a_search_written_out(seed, binary):
    random, rows = np.random.default_rng(seed), 300
    y = by_first_appearance(random.integers(3, size=rows))
    numbers = [random.normal(y * random.uniform(0, 0.6), 1) for _ in range(9 + seed)]
    codes = [by_first_appearance(random.integers(size + y * (seed % 3))) for size in (2, 4, 12)]
    if seed > 3:  # so many values that most are counted in hash tables
        codes.append(by_first_appearance(random.integers(70 + 9 * y)))
    tree = kp.HoeffdingTree(grace_period=rows, tie_threshold=9, binary_splits=binary)
    for row in range(rows):
        x = [*(column[row] for column in numbers), *(f"v{column[row]}" for column in codes)]
        tree.learn_one(dict(enumerate(x)), y[row])

    searches = [numeric_tests(v, y) for v in numbers] + [nominal_tests(v, y) for v in codes]
    merit, kind, column, threshold = max(
        (merit, kind, column, threshold)
        for column, tests in enumerate(searches)
        for merit, kind, threshold in tests
        if not (binary and kind == MULTIWAY)
    )
    assert root_test(tree) == pytest.approx((kind, column, threshold))
    assert core(tree).splitter.merit == pytest.approx(merit, abs=1e-10)


def test_a_tie_waits_until_the_bound_is_below_the_tie_threshold():
    # sqrt(ln(1e7) / 2n) < 0.05 from n = 3,224, and the next attempt is at 3,400.
    tree = kp.HoeffdingTree()
    for row in range(1, 3401):
        tree.learn_one({"a": row % 2, "b": row % 2}, row % 2)
        if row == 3399:
            assert root_test(tree)[0] == LEAF
    assert root_test(tree)[:2] == (AT_MOST, 1)


def test_useless_attributes_are_never_split_on():
    tree = kp.HoeffdingTree(grace_period=10, tie_threshold=9)
    for row in range(200):
        tree.learn_one({"constant": 1.0, "same": "a"}, row % 2)
    assert root_test(tree)[0] == LEAF


@pytest.mark.parametrize(
    "kind", [kp.HoeffdingTree, kp.HoeffdingAdaptiveTree, kp.AdaHoeffdingOptionTree]
)
def test_a_value_that_is_new_to_a_test_gets_a_leaf(kind):
    tree = kind(grace_period=20)
    for row in range(100):
        tree.learn_one({"colour": "ab"[row % 2]}, row % 2)
    assert root_test(tree)[0] == MULTIWAY
    for colour in "cdefghij" * 3:
        tree.learn_one({"colour": colour}, colour)
    assert [tree.predict_one({"colour": colour}) for colour in "abcj"] == [0, 1, "c", "j"]


def test_leaves_predict_as_asked():
    rules = {
        rule: kp.HoeffdingTree(leaf_prediction=rule)
        for rule in ("majority", "naive_bayes", "adaptive")
    }
    for row in range(90):
        for tree in rules.values():
            tree.learn_one({"x": row / 1000 + (row % 3 == 0)}, row % 3 == 0)
    assert [tree.predict_one({"x": 1.05}) for tree in rules.values()] == [False, True, True]


@pytest.mark.parametrize(
    "spec",
    [
        "HoeffdingAdaptiveTree",
        "OzaBagADWIN",
        "AWE",
        "AUE2",
        "DWM",
        "AdaptiveRandomForest(n_models=5)",
    ],
)
def test_adaptive_learners_recover_from_a_reversal_and_the_plain_tree_does_not(spec):
    data = "Drift([Sine(function=1), Sine(function=2)], positions=[20000], rows=26000)"
    plain, adaptive = kp.evaluate(data, ["HoeffdingTree", spec]).to_dict()["results"]
    assert plain["accuracy"] < 0.85 < adaptive["accuracy"]


def test_a_size_limited_tree_drops_a_root_whose_value_the_row_lacks():
    bag = kp.OzaBagASHT(kp.HoeffdingTree(grace_period=5, tie_threshold=9), n_models=1)
    for row in range(400):
        bag.learn_one({"x": row % 2 + row / 1000} if row % 3 else {}, row % 2)
        nodes = bag._engine.drivers[0].model.members[0].tree.nodes
        assert nodes.node_pool.used <= 1
        assert nodes.kind[nodes.root()] == LEAF


def allocated(state):
    """Every array, scratch and spare room included."""
    values = [value for part in state.walk() for value in vars(part).values()]
    return sum(value.nbytes for value in values if isinstance(value, np.ndarray))


def shops(rows, values, classes=2, numbers=3):
    """Two nominal columns with many values, the first of which decides the class."""
    random = np.random.default_rng(0)
    shop, till = random.integers(values, size=(2, rows))
    y = np.where(random.random(rows) < 0.9, shop, till) % classes
    for row, x in enumerate(random.normal(size=(rows, numbers)).tolist()):
        yield {"shop": f"s{shop[row]}", "till": f"t{till[row]}", **dict(enumerate(x))}, int(y[row])


@pytest.mark.parametrize(
    "kind",
    [kp.HoeffdingTree, kp.HoeffdingAdaptiveTree, kp.AdaHoeffdingOptionTree, kp.LocalDetection],
)
@pytest.mark.parametrize(("values", "classes", "numbers"), [(5000, 2, 3), (60, 60, 100)])
def test_the_cap_holds_for_what_is_allocated(kind, values, classes, numbers):
    tree = kind(max_megabytes=1, grace_period=50, tie_threshold=1)
    if kind is kp.LocalDetection:
        tree = tree.replace(memory=1)
    sizes = []
    for row, (x, y) in enumerate(shops(6000, values, classes, numbers)):
        tree.learn_one(x, y)
        if row % 20 == 0:
            sizes.append(allocated(tree._engine.drivers[0].model))
    assert 2**19 < max(sizes) < 2**20


def test_a_forest_keeps_to_one_cap_for_all_its_trees():
    forest = kp.AdaptiveRandomForest(n_models=4, max_megabytes=2)
    for x, y in shops(5000, 3000):
        forest.learn_one(x, y)
    assert 2**19 < allocated(forest._engine.drivers[0].model) < 2 * 2**20


def test_memory_follows_the_values_that_a_leaf_has_met_and_none_is_forgotten():
    tree = kp.HoeffdingTree()
    for row in range(6000):
        value = row % 2 if row % 4 < 2 else row // 4 % 800
        tree.learn_one({"shop": f"v{value}"}, value % 2)
    assert core(tree).nodes.node_pool.used > 800
    assert not core(tree).asleep.any()
    assert allocated(core(tree)) < 2**21  # counting all 800 values in each leaf would take 5 MB
    assert [tree.predict_one({"shop": f"v{value}"}) for value in (700, 701)] == [0, 1]


def test_giving_back_spare_room_changes_no_answer():
    compacted, untouched = kp.HoeffdingTree(tie_threshold=1), kp.HoeffdingTree(tie_threshold=1)
    for row, (x, y) in enumerate(shops(3000, 50, classes=3)):
        assert compacted.predict_proba_one(x) == untouched.predict_proba_one(x)
        compacted.learn_one(x, y)
        untouched.learn_one(x, y)
        if row % 97 == 0:
            core(compacted).bayes.compact(0)
