# Written by scripts/describe_api.py: edit the docstrings, and run `make api`.

import builtins
import collections.abc
import kappaplus.commands.alarms
import kappaplus.commands.audit
import kappaplus.commands.evaluated
import kappaplus.commands.grid
import kappaplus.commands.list
import kappaplus.commands.reproduce
import kappaplus.commands.score
import kappaplus.common
import kappaplus.contract
import kappaplus.detectors
import kappaplus.detectors.adwin
import kappaplus.detectors.blind
import kappaplus.detectors.cusum
import kappaplus.detectors.ddm
import kappaplus.detectors.ecdd
import kappaplus.detectors.eddm
import kappaplus.detectors.fhddm
import kappaplus.detectors.hddm
import kappaplus.detectors.kswin
import kappaplus.detectors.long_run
import kappaplus.detectors.page_hinkley
import kappaplus.detectors.rddm
import kappaplus.detectors.seed
import kappaplus.detectors.sprt
import kappaplus.detectors.stepd
import kappaplus.evaluation.results
import kappaplus.learners
import kappaplus.learners.base
import kappaplus.learners.baselines
import kappaplus.learners.blind.ensemble
import kappaplus.learners.drift_reset
import kappaplus.learners.ensembles.accuracy_weighted
import kappaplus.learners.ensembles.bagging
import kappaplus.learners.ensembles.forest
import kappaplus.learners.ensembles.imbalance
import kappaplus.learners.ensembles.mondrian_forest
import kappaplus.learners.ensembles.smooth_boost
import kappaplus.learners.ensembles.weighted_majority
import kappaplus.learners.gradient.sgbt
import kappaplus.learners.knn
import kappaplus.learners.literature.adwin_bayes
import kappaplus.learners.literature.calds
import kappaplus.learners.literature.eae
import kappaplus.learners.literature.fish
import kappaplus.learners.literature.gri
import kappaplus.learners.literature.lambda_perceptron
import kappaplus.learners.literature.learn_nse
import kappaplus.learners.literature.local_detection
import kappaplus.learners.literature.one_layer
import kappaplus.learners.literature.tasvm
import kappaplus.learners.naive_bayes
import kappaplus.learners.perceptron
import kappaplus.learners.retrain.learner
import kappaplus.learners.sam.learner
import kappaplus.learners.seasonal
import kappaplus.learners.swt
import kappaplus.learners.temporal.ensemble
import kappaplus.learners.temporal_correction
import kappaplus.learners.trees.adaptive
import kappaplus.learners.trees.efdt
import kappaplus.learners.trees.hoeffding
import kappaplus.learners.trees.option
import kappaplus.recipes.pickling
import kappaplus.streams.generators.agrawal
import kappaplus.streams.generators.autocorrelated
import kappaplus.streams.generators.drift
import kappaplus.streams.generators.generator
import kappaplus.streams.generators.imbalanced
import kappaplus.streams.generators.moving
import kappaplus.streams.generators.random_tree
import kappaplus.streams.generators.rules
import kappaplus.streams.generators.waveform
import kappaplus.streams.stream
import os
import typing

__version__: str

class ADWIN(kappaplus.detectors.adwin.ADWIN):
    """Signals when the mean of an adaptive sliding window rises (Bifet and Gavaldà 2007).

    It keeps the longest window in which the mean has not changed, and tests every 32 inputs. It
    takes any finite number, and gives no warnings.

    Args:
        delta: The test's chance of error. A smaller one gives fewer and later alarms.
        two_sided: Whether a fall of the mean is a drift too. In MOA it is not."""
    def __init__(self, *, delta: float = 0.002, two_sided: bool = False) -> None: ...

class ADWINNaiveBayes(kappaplus.learners.literature.adwin_bayes.ADWINNaiveBayes):
    """Naive Bayes with an ADWIN for each probability (reconstructs Bifet and Gavaldà 2007).

    So each estimate forgets when its own frequency changes, and the others keep their evidence.
    Built from a summary of the paper. Our choices: the bins, a floor of 1e-6 on the estimates, and
    normalising each feature's. The weights of rows are ignored.

    Args:
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        n_bins: The number of bins for a numeric feature."""
    def __init__(self, *, delta: float = 0.002, n_bins: int = 5) -> None: ...

class AMF(kappaplus.learners.ensembles.mondrian_forest.AMF):
    """Random trees that each average all their own prunings (Mourtada, Gaïffas and Scornet 2021).

    This is the aggregated Mondrian forest, as in River. A tree splits at random where a row falls
    outside the box around the earlier ones, so splits favour features with large units. A nominal
    value enters as its index, a missing one is the mean, and the weights of rows are ignored.

    Args:
        n_models: The number of trees.
        step: How strongly a pruning's past log loss counts against its weight.
        prior: The count that each class starts with in each node.
        split_pure: Also split a node whose rows all have the new row's class.
        max_megabytes: The cap on the memory of all trees together. At it they stop splitting, and
            go on counting.
        seed: Of its random draws. By default the run's."""
    def __init__(self, *, n_models: int = 10, step: float = 1.0, prior: float = 0.5, split_pure: bool = False, max_megabytes: float = 1024.0, seed: int | None = None) -> None: ...

class AUE1(kappaplus.learners.ensembles.accuracy_weighted.AUE1):
    """The first accuracy-updated ensemble (Brzezinski and Stefanowski 2011).

    It is `AWE` with the inverse error as weight, in which voters that beat random guessing also
    learn each new chunk.

    Args:
        learner: The learner that each member is a copy of.
        n_models: How many of the stored members vote.
        n_stored: How many members are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        n_folds: Of the cross-validation that gives a new member its weight.
        seed: Of the folds. By default the run's."""
    def __init__(self, learner: typing.Any = ..., *, n_models: int = 15, n_stored: int = 30, chunk_size: int = 500, n_folds: int = 10, seed: int | None = None) -> None: ...

class AUE2(kappaplus.learners.ensembles.accuracy_weighted.AUE2):
    """The second accuracy-updated ensemble (Brzezinski and Stefanowski 2014).

    After each chunk of rows, the members are weighted by their errors on it, and a new member,
    which is assumed to make none, replaces the worst. Then all members learn the chunk.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete."""
    def __init__(self, learner: typing.Any = ..., *, n_models: int = 10, chunk_size: int = 500) -> None: ...

class AWE(kappaplus.learners.ensembles.accuracy_weighted.AWE):
    """An ensemble with a member for each chunk of rows, weighted by accuracy (Wang et al. 2003).

    A member never learns again. The best vote, each by how far it beat random guessing on the last
    chunk. A default member abstains on a row 38.6 standard deviations from all its classes, which
    is where MOA's densities vanish.

    Args:
        learner: The learner that each member is a copy of.
        n_models: How many of the stored members vote.
        n_stored: How many members are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        n_folds: Of the cross-validation that gives a new member its weight.
        seed: Of the folds. By default the run's."""
    def __init__(self, learner: typing.Any = ..., *, n_models: int = 15, n_stored: int = 30, chunk_size: int = 500, n_folds: int = 10, seed: int | None = None) -> None: ...

class AdaHoeffdingOptionTree(kappaplus.learners.trees.option.AdaHoeffdingOptionTree):
    """A Hoeffding tree in which a row may follow several tests at once (Pfahringer et al. 2007).

    The leaves reached vote by their recent accuracy (Bifet et al. 2009). As in MOA,
    ``max_options`` counts over the whole tree.

    Args:
        grace_period: The weight that a leaf learns between its attempts to split.
        split_confidence: The chance of a wrong split that the Hoeffding bound allows.
        tie_threshold: A leaf splits even without a clear winner once the bound is below this.
        n_thresholds: How many evenly spaced thresholds are tried on a numeric feature.
        binary_splits: Test one nominal value against the rest, never all of them at once.
        max_deviations: A leaf's naive Bayes rules a class out for a row that is this many standard
            deviations away, and abstains if that leaves no class.
        fallback: If a leaf's naive Bayes rules every class out, predict from its class counts.
            With False the leaf abstains, as in MOA.
        max_megabytes: The cap on the memory that the tree allocates. Near it, the leaves that make
            the fewest errors keep only their class counts.
        max_options: The most alternative tests, counting the first way through the tree as one.
        option_confidence: Like ``split_confidence``, for adding a test beside an existing one."""
    def __init__(self, *, grace_period: int = 200, split_confidence: float = 1e-07, tie_threshold: float = 0.05, n_thresholds: int = 10, binary_splits: bool = False, max_deviations: float | None = None, fallback: bool = True, max_megabytes: float = 32.0, max_options: int = 5, option_confidence: float = 0.1) -> None: ...

class AdaptiveRandomForest(kappaplus.learners.ensembles.forest.AdaptiveRandomForest):
    """Bagged trees in which each leaf sees a random share of the features (Gomes et al. 2017).

    On a warning a tree starts a successor in the background, which replaces it on a drift.
    Unlike in MOA, the trees draw their features independently of one another.

    Args:
        learner: The tree that each member is a copy of.
        n_models: The number of trees.
        feature_share: The share of the features that a leaf sees.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        warning_delta: The confidence of the ADWIN whose alarm starts a tree's successor.
        drift_delta: The confidence of the ADWIN whose alarm replaces the tree.
        max_megabytes: The cap on the memory of all trees and their successors together, which get
            equal shares. The cap of ``learner`` holds too.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree(grace_period=50, split_confidence=0.01)', *, n_models: int = 100, feature_share: float = 0.6, poisson_mean: float = 6.0, warning_delta: float = 0.01, drift_delta: float = 0.001, max_megabytes: float = 1024.0, seed: int | None = None) -> None: ...

class Agrawal(kappaplus.streams.generators.agrawal.Agrawal):
    """Nine facts about a loan applicant (Agrawal, Imielinski and Swami, 1993).

    House values keep their full range, where MOA clips most of them to 135,000.

    Args:
        function: One of ten rules for approval, which is class 0.
        perturbation: After labelling, each numeric input moves by up to this share of its range.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, function: int = 1, perturbation: float = 0.05) -> None: ...

class Autocorrelated(kappaplus.streams.generators.autocorrelated.Autocorrelated):
    """The rows of ``data``, reordered so that the labels' autocorrelation at lag k is ``rho``^k.

    Every row is used once and keeps its label, and each class keeps its order.

    Args:
        data: A generator, or any other data.
        rho: The chance that a row has the class of the one before. Otherwise its class is drawn
            afresh.
        window: Rows move only within so many, and never across a known drift. By default it is a
            few thousand rows of a generator, and up to 256 MB of other data, in which a class
            balance that changes from window to window would itself be autocorrelation.
        seed: For the order, and for a generator without its own; by default, the run's."""
    def __init__(self, data: typing.Any, rho: float, *, window: int | None = None, seed: int | None = None) -> None: ...

class BlindEnsemble(kappaplus.learners.blind.ensemble.BlindEnsemble):
    """Predicts from past labels alone, as well as we know how, with calibrated probabilities.

    It counts labels in many contexts: after the entity's last 1 to 16 labels, by the length of
    the current run, by the phase of a period that it finds, by entity, and by the recent labels
    and rates of the whole stream. It then learns how far to trust each, as the PAQ compressors do
    (Mahoney 2005). It ignores the weights of rows, since scores do."""
    def __init__(self) -> None: ...

class CALDS(kappaplus.learners.literature.calds.CALDS):
    """Stores a model at each drift, for when its concept returns (reconstructs Gomes et al. 2010).

    After a drift a new model learns until there are ``sample_size`` rows from the warning on. The
    stored models are then scored by their error on those rows and by how like their own context the
    rows are, and the best takes over if it beats the class priors. Built from the abstract of a
    follow-up paper. Our choices: the parameters, all inputs as the context, and discarding the
    longest idle model.

    Args:
        learner: The learner that each stored model is a copy of.
        detector: The drift detector that watches the errors.
        n_models: The most models that are stored.
        sample_size: The number of rows on which stored models are compared after a drift.
        context_share: The weight of a familiar context, against that of a low error, in that
            comparison.
        equivalence: A model is not stored if its agreement with a stored one, from -1 to 1, is
            above this."""
    def __init__(self, learner: typing.Any = 'NaiveBayes', detector: typing.Any = 'DDM', *, n_models: int = 20, sample_size: int = 50, context_share: float = 0.5, equivalence: float = 0.9) -> None: ...

class CUSUM(kappaplus.detectors.cusum.CUSUM):
    """Signals when the inputs' summed excess over their mean passes a threshold (Page 1954).

    The sum never falls below 0. It takes any finite number, and gives no warnings.

    Args:
        min_rows: No drift is signalled until about this many inputs have been seen.
        tolerance: Taken off the sum at each input, so smaller rises are ignored.
        threshold: The sum that is a drift."""
    def __init__(self, *, min_rows: int = 30, tolerance: float = 0.005, threshold: float = 50.0) -> None: ...

from kappaplus.contract.checklist import ContractError as ContractError

class DDM(kappaplus.detectors.ddm.DDM):
    """Signals when the error rate rises standard deviations above its best (Gama et al. 2004).

    Args:
        min_rows: No signal is given until about this many inputs have been seen.
        warning_level: The standard deviations that are a warning.
        drift_level: The standard deviations that are a drift."""
    def __init__(self, *, min_rows: int = 30, warning_level: float = 2.0, drift_level: float = 3.0) -> None: ...

class DWM(kappaplus.learners.ensembles.weighted_majority.DWM):
    """Dynamic weighted majority: a vote whose members come and go (Kolter and Maloof 2007).

    Once a ``period``, members that are wrong lose weight, and a new one joins if the vote is wrong.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The most members that are kept. The lightest makes way for a new one.
        period: The number of rows between changes of the weights.
        penalty: What the weight of a member that is wrong is multiplied by.
        min_weight: A member is dropped below this share of the heaviest one's weight."""
    def __init__(self, learner: typing.Any = 'NaiveBayes', *, n_models: int = 100, period: int = 50, penalty: float = 0.5, min_weight: float = 0.01) -> None: ...

from kappaplus.detectors.base import Detector as Detector

class Drift(kappaplus.streams.generators.drift.Drift):
    """One concept after another, starting again from the first when they run out.

    Args:
        concepts: Plain generators with the same columns and classes.
        positions: The rows, from 0, at which the concept changes. By default the concepts share the
            rows equally.
        every: Instead of positions, a change after each so many rows.
        width: 0 for abrupt changes. Otherwise row t is of the new concept with chance
            1 / (1 + exp(-4 (t - position) / width)), as in MOA (Bifet et al., 2009).
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, concepts: collections.abc.Sequence[kappaplus.streams.generators.generator.Concept], *, rows: int | None = None, seed: int | None = None, positions: collections.abc.Sequence[int] | None = None, every: int | None = None, width: int = 0) -> None: ...

class DriftReset(kappaplus.learners.drift_reset.DriftReset):
    """Replaces any learner when a detector finds drift in its errors (Gama et al. 2004).

    The replacement has learned the rows of the last warning. This is MOA's SingleClassifierDrift.

    Args:
        learner: The learner that an alarm restarts, or its spec.
        detector: The drift detector, or its spec. It sees 1 for each error and 0 otherwise."""
    def __init__(self, learner: typing.Any = 'NaiveBayes', detector: typing.Any = 'DDM') -> None: ...

class EAE(kappaplus.learners.literature.eae.EAE):
    """Evolves a small committee from a pool of classifiers (loosely reconstructs Jackowski 2014).

    After each chunk, an evolutionary search picks ``n_models`` voters and their weights. The pool
    gains a member only when the chunk's error is ``margin`` above the mean so far. Built from the
    abstract. Our choices: the parameters, that rule, the operators, naive Bayes members, and
    replacing the longest idle one once there are ``n_stored``.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of seats on the committee.
        n_stored: The most members in the pool.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        margin: How far a chunk's error must be above the mean for the pool to gain a member.
        population: The number of candidate committees in the search.
        generations: The number of rounds of the search.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'NaiveBayes', *, n_models: int = 5, n_stored: int = 30, chunk_size: int = 250, margin: float = 0.05, population: int = 50, generations: int = 30, seed: int | None = None) -> None: ...

class ECDD(kappaplus.detectors.ecdd.ECDD):
    """Signals when a moving average of the errors leaves its control limit (Ross et al. 2012).

    The limit is the paper's for one false alarm in 400 rows, which is also MOA's. Those printed
    for 100 and 1,000 rows are not offered, since they miss their targets and turn negative. While
    half of the predictions or more are wrong, the limit is out of reach.

    Args:
        min_rows: The inputs before the first signal.
        warning_share: The share of the way to the control limit at which it warns."""
    def __init__(self, *, min_rows: int = 30, warning_share: float = 0.5) -> None: ...

class EDDM(kappaplus.detectors.eddm.EDDM):
    """Signals when errors come closer together than at their best (Baena-García et al. 2006).

    Args:
        min_errors: The errors before the first signal.
        warning_ratio: It warns when the gaps between errors, as their mean plus two standard
            deviations, fall below this share of their best.
        drift_ratio: The same, for a drift."""
    def __init__(self, *, min_errors: int = 30, warning_ratio: float = 0.95, drift_ratio: float = 0.9) -> None: ...

class EFDT(kappaplus.learners.trees.efdt.EFDT):
    """A Hoeffding tree that splits early and revises its tests later (Manapragada et al. 2018).

    A leaf splits as soon as its best test beats not splitting, without waiting for it to beat the
    second best. Inner nodes go on learning, and replace their test when another proves better.
    As in MOA, tests are compared by their mean merit over a node's evaluations.

    Args:
        grace_period: The weight that a leaf learns between its attempts to split.
        split_confidence: The chance of a wrong split that the Hoeffding bound allows.
        tie_threshold: A leaf splits even without a clear winner once the bound is below this.
        n_thresholds: How many evenly spaced thresholds are tried on a numeric feature.
        binary_splits: Test one nominal value against the rest, never all of them at once.
        max_deviations: A leaf's naive Bayes rules a class out for a row that is this many standard
            deviations away, and abstains if that leaves no class.
        fallback: If a leaf's naive Bayes rules every class out, predict from its class counts.
            With False the leaf abstains, as in MOA.
        max_megabytes: The cap on the memory that the tree allocates. Near it, the leaves that make
            the fewest errors keep only their class counts.
        reevaluation_period: Once in this many rows, the tests on that row's path are compared with
            their rivals."""
    def __init__(self, *, grace_period: int = 200, split_confidence: float = 1e-07, tie_threshold: float = 0.05, n_thresholds: int = 10, binary_splits: bool = False, max_deviations: float | None = None, fallback: bool = True, max_megabytes: float = 32.0, reevaluation_period: int = 2000) -> None: ...

class FHDDM(kappaplus.detectors.fhddm.FHDDM):
    """Signals when a window's error rate is far above its lowest (Pesaranghader and Viktor 2016).

    The rise must pass Hoeffding's bound. There are no warnings.

    Args:
        window: The number of inputs in the sliding window.
        confidence: The bound's chance of error."""
    def __init__(self, *, window: int = 100, confidence: float = 1e-06) -> None: ...

class FISH3(kappaplus.learners.literature.fish.FISH3):
    """Trains for each row on those nearest in space and time (reconstructs Žliobaitė 2011).

    The mix of the two distances and the number of rows are those with the fewest leave-one-out
    errors on the ``k`` nearest. Built from the abstract and a description of FISH2. Our choices:
    the nearest-mean classifier, standardised inputs, a history of ``window`` rows, and ties that go
    to time and to fewer rows. The weights of rows are ignored.

    Args:
        k: How many of the nearest rows a training set is validated on.
        size_step: The difference in rows between the sizes of training set that are tried.
        window: How many of the latest rows are kept."""
    def __init__(self, *, k: int = 7, size_step: int = 5, window: int = 250) -> None: ...

class GRI(kappaplus.learners.literature.gri.GRI):
    """Scores a row as a path in fading graphs (loosely reconstructs Tomczak and Gonczarek 2013).

    Each class has a graph with a layer for each feature and a vertex for each value. An arc scores
    a mix of its coverage and its accuracy. Built from the abstract. Our choices: the parameters,
    the bins, and scoring the row's own path instead of extracting rules first.

    Args:
        forgetting: What the weight of every earlier row is multiplied by at each new one.
        coverage_share: The weight of an arc's coverage, against that of its accuracy.
        n_bins: The number of bins for a numeric feature."""
    def __init__(self, *, forgetting: float = 0.95, coverage_share: float = 0.5, n_bins: int = 5) -> None: ...

class HDDMA(kappaplus.detectors.hddm.HDDMA):
    """Signals when the mean error has risen since its best moment (Frías-Blanco et al. 2015).

    The rise must pass Hoeffding's bound. This is MOA's HDDM_A_Test, which suits abrupt drift.

    Args:
        drift_confidence: The bound's chance of error, for a drift.
        warning_confidence: The same, for a warning.
        two_sided: Whether a fall restarts the detector. As in MOA, that is never a drift."""
    def __init__(self, *, drift_confidence: float = 0.001, warning_confidence: float = 0.005, two_sided: bool = True) -> None: ...

class HDDMW(kappaplus.detectors.hddm.HDDMW):
    """Signals when a weighted mean error has risen since its best (Frías-Blanco et al. 2015).

    The rise must pass McDiarmid's bound. This is MOA's HDDM_W_Test, which suits gradual drift.

    Args:
        drift_confidence: The bound's chance of error, for a drift.
        warning_confidence: The same, for a warning.
        weight: The weight of the newest input in the exponentially weighted means.
        two_sided: Whether a fall restarts the detector. As in MOA, that is never a drift."""
    def __init__(self, *, drift_confidence: float = 0.001, warning_confidence: float = 0.005, weight: float = 0.05, two_sided: bool = False) -> None: ...

class HoeffdingAdaptiveTree(kappaplus.learners.trees.adaptive.HoeffdingAdaptiveTree):
    """A Hoeffding tree that replaces branches after drift (Bifet and Gavaldà 2009).

    ADWIN watches the errors below each test. When they rise, an alternate leaf starts to learn
    beside the test. It takes the test's place once it is better or, as in MOA, as soon as it
    splits.

    Args:
        grace_period: The weight that a leaf learns between its attempts to split.
        split_confidence: The chance of a wrong split that the Hoeffding bound allows.
        tie_threshold: A leaf splits even without a clear winner once the bound is below this.
        n_thresholds: How many evenly spaced thresholds are tried on a numeric feature.
        binary_splits: Test one nominal value against the rest, never all of them at once.
        max_deviations: A leaf's naive Bayes rules a class out for a row that is this many standard
            deviations away, and abstains if that leaves no class.
        fallback: If a leaf's naive Bayes rules every class out, predict from its class counts.
            With False the leaf abstains, as in MOA.
        max_megabytes: The cap on the memory that the tree allocates. Near it, the leaves that make
            the fewest errors keep only their class counts.
        leaf_prediction: How a leaf predicts: by its ``"majority"`` class, by ``"naive_bayes"``, or
            ``"adaptive"``, by whichever has been right more often there.
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        seed: Of its random draws. By default the run's."""
    def __init__(self, *, grace_period: int = 200, split_confidence: float = 1e-07, tie_threshold: float = 0.05, n_thresholds: int = 10, binary_splits: bool = False, max_deviations: float | None = None, fallback: bool = True, max_megabytes: float = 32.0, leaf_prediction: typing.Literal['majority', 'naive_bayes', 'adaptive'] = 'adaptive', delta: float = 0.002, seed: int | None = None) -> None: ...

class HoeffdingTree(kappaplus.learners.trees.hoeffding.HoeffdingTree):
    """A decision tree that grows as rows arrive: the VFDT of Domingos and Hulten (2000).

    Every ``grace_period`` rows a leaf splits if the information gain of its best test beats that of
    the next by more than the Hoeffding bound. It never forgets.

    Args:
        grace_period: The weight that a leaf learns between its attempts to split.
        split_confidence: The chance of a wrong split that the Hoeffding bound allows.
        tie_threshold: A leaf splits even without a clear winner once the bound is below this.
        n_thresholds: How many evenly spaced thresholds are tried on a numeric feature.
        binary_splits: Test one nominal value against the rest, never all of them at once.
        max_deviations: A leaf's naive Bayes rules a class out for a row that is this many standard
            deviations away, and abstains if that leaves no class.
        fallback: If a leaf's naive Bayes rules every class out, predict from its class counts.
            With False the leaf abstains, as in MOA.
        max_megabytes: The cap on the memory that the tree allocates. Near it, the leaves that make
            the fewest errors keep only their class counts.
        leaf_prediction: How a leaf predicts: by its ``"majority"`` class, by ``"naive_bayes"``, or
            ``"adaptive"``, by whichever has been right more often there."""
    def __init__(self, *, grace_period: int = 200, split_confidence: float = 1e-07, tie_threshold: float = 0.05, n_thresholds: int = 10, binary_splits: bool = False, max_deviations: float | None = None, fallback: bool = True, max_megabytes: float = 32.0, leaf_prediction: typing.Literal['majority', 'naive_bayes', 'adaptive'] = 'adaptive') -> None: ...

class Hyperplane(kappaplus.streams.generators.moving.Hyperplane):
    """The unit cube, halved by a plane through its centre (Hulten, Spencer and Domingos, 2001).

    Args:
        n_features: The cube's dimensions.
        n_drifting: How many of the plane's coefficients move.
        speed: How far each of them moves after a row.
        reversal: The chance that it then turns round.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, n_features: int = 10, n_drifting: int = 2, speed: float = 0.0, reversal: float = 0.1, noise: float = 0.05) -> None: ...

class Imbalanced(kappaplus.streams.generators.imbalanced.Imbalanced):
    """The rows of another generator, with the classes in chosen shares, which can drift.

    Each row's class is drawn first, and the concept's next row of that class is taken. For shares
    that change at known rows, put several of these in a `Drift`.

    Args:
        concept: A plain generator.
        shares: Of each class, in order. They sum to 1; classes past the end get none.
        final_shares: If given, the shares move to these in a straight line over ``rows`` rows.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, concept: kappaplus.streams.generators.generator.Concept = ..., shares: collections.abc.Sequence[float] = ..., *, rows: int | None = None, seed: int | None = None, final_shares: collections.abc.Sequence[float] | None = None) -> None: ...

from kappaplus.common.errors import InputError as InputError

class KNN(kappaplus.learners.knn.KNN):
    """A vote of the ``k`` nearest of the latest ``window`` rows (Bifet et al., SAC 2013).

    As in MOA, numbers are scaled by their range in the window, a missing value is as far away as
    it could be, rows that tie with the farthest neighbour vote too, and weights are ignored.

    Args:
        k: How many neighbours vote.
        window: How many of the latest rows are kept."""
    def __init__(self, k: int = 10, *, window: int = 1000) -> None: ...

class KSWIN(kappaplus.detectors.kswin.KSWIN):
    """Signals when the newest inputs are distributed unlike earlier ones (Raab et al. 2020).

    It runs the exact Kolmogorov-Smirnov test against a random sample of the rest of a sliding
    window, as River does. It takes any finite number, signals a fall too, and gives no warnings.

    Args:
        significance: The p-value at or below which there is a drift.
        window: The number of inputs in the sliding window.
        sample_size: The number of newest inputs, and of earlier ones that are drawn.
        seed: For the draws. By default it comes from the run's seed."""
    def __init__(self, *, significance: float = 0.005, window: int = 100, sample_size: int = 30, seed: int | None = None) -> None: ...

class LED(kappaplus.streams.generators.rules.LED):
    """A digit on a faulty seven-segment display, and 17 irrelevant bits (Breiman et al., 1984).

    Args:
        noise: The chance that a segment is wrong.
        swapped: How many segments change places with irrelevant bits, which makes another concept
            to drift to.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, noise: float = 0.1, swapped: int = 0) -> None: ...

class LabelTransition(kappaplus.learners.baselines.LabelTransition):
    """Predicts what has most often followed the latest revealed label, or else that label.

    When labels are late, it counts what followed the label that was the latest at prediction time.
    Its probabilities are those counts, smoothed towards the classes' overall shares."""
    def __init__(self) -> None: ...

class LambdaPerceptron(kappaplus.learners.literature.lambda_perceptron.LambdaPerceptron):
    """A perceptron that learns how fast to forget (reconstructs Pavlidis et al. 2011).

    Each class's sigmoid unit descends the sum of its past losses, discounted by λ, and λ descends
    the newest loss. Old gradients are kept as they were, so λ acts as momentum. Built from the
    abstract. Our choices: log loss, both rates, standardised inputs, and λ from 0.5 to 0.999,
    starting at 0.9. The weights of rows are ignored.

    Args:
        learning_rate: The step of gradient descent on the coefficients.
        forgetting_rate: The step of gradient descent on λ."""
    def __init__(self, *, learning_rate: float = 0.01, forgetting_rate: float = 0.001) -> None: ...

class LearnCDS(kappaplus.learners.literature.learn_nse.LearnCDS):
    """Learn++.CDS: `LearnNSE` with SMOTE for the rarest class (a reconstruction).

    After Ditzler and Polikar (2013). Each row of that class gets ``oversampling`` synthetic ones,
    on the way to one of its ``k`` nearest in the chunk. Built from a description of the first
    author's code, whose members are CART trees. Our choices: those of `LearnNSE`, and scoring
    members on the real rows only.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The most members that are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        slope: How steeply the weight of old errors falls.
        memory: The age, in chunks, at which an error counts half.
        oversampling: The number of synthetic rows for each row of the rarest class.
        k: How many of a row's nearest neighbours a synthetic row may lean towards.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'NaiveBayes', *, n_models: int = 50, chunk_size: int = 250, slope: float = 0.5, memory: int = 10, oversampling: int = 2, k: int = 3, seed: int | None = None) -> None: ...

class LearnNSE(kappaplus.learners.literature.learn_nse.LearnNSE):
    """Learn++.NSE: a voter for each chunk, weighted by its recent errors (a reconstruction).

    After Elwell and Polikar (2011). Errors count most on the rows that the ensemble got wrong, and
    are averaged over a member's last ``memory`` chunks or so. A member that is no use has no vote,
    and returns when its concept does. Built from a description of the authors' group's code. Our
    choices: naive Bayes members, and replacing the lightest one once there are ``n_models``.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The most members that are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        slope: How steeply the weight of old errors falls.
        memory: The age, in chunks, at which an error counts half."""
    def __init__(self, learner: typing.Any = 'NaiveBayes', *, n_models: int = 50, chunk_size: int = 250, slope: float = 0.5, memory: int = 10) -> None: ...

from kappaplus.learners.base import Learner as Learner

from kappaplus.common.errors import LearnerError as LearnerError

class LeveragingBag(kappaplus.learners.ensembles.bagging.LeveragingBag):
    """Adaptive online bagging with heavier weights, for more varied members (Bifet et al. 2010).

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', *, n_models: int = 10, poisson_mean: float = 6.0, seed: int | None = None, delta: float = 0.002) -> None: ...

class LocalDetection(kappaplus.learners.literature.local_detection.LocalDetection):
    """A tree that regrows only where there is drift (reconstructs Gama and Castillo 2006).

    Every node runs naive Bayes under DDM on the rows that reach it. On a drift its subtree becomes
    a leaf, which learns those rows of the warning that are among the last ``memory``. Built from
    the abstract of a precursor. Our choices: a Hoeffding tree with the usual parameters, and the
    memory.

    Args:
        grace_period: The weight that a leaf learns between its attempts to split.
        split_confidence: The chance of a wrong split that the Hoeffding bound allows.
        tie_threshold: A leaf splits even without a clear winner once the bound is below this.
        n_thresholds: How many evenly spaced thresholds are tried on a numeric feature.
        binary_splits: Test one nominal value against the rest, never all of them at once.
        max_deviations: A leaf's naive Bayes rules a class out for a row that is this many standard
            deviations away, and abstains if that leaves no class.
        fallback: If a leaf's naive Bayes rules every class out, predict from its class counts.
            With False the leaf abstains, as in MOA.
        max_megabytes: The cap on the memory that the tree allocates. Near it, the leaves that make
            the fewest errors keep only their class counts.
        memory: How many of the latest rows are kept, for a new leaf to learn from."""
    def __init__(self, *, grace_period: int = 200, split_confidence: float = 1e-07, tie_threshold: float = 0.05, n_thresholds: int = 10, binary_splits: bool = False, max_deviations: float | None = None, fallback: bool = True, max_megabytes: float = 32.0, memory: int = 1000) -> None: ...

class LongRunDetector(kappaplus.detectors.long_run.LongRunDetector):
    """Signals when the mean loss rises, and keeps its false-alarm rate when losses come in runs.

    It compares the latest rows with all earlier ones at many window lengths, and measures the
    noise by the long-run variance of the earlier ones. The method is ours; it is related to
    self-normalised change tests (Shao and Zhang 2010). It takes any bounded loss, and warns before
    each drift. After a drift, `change_row` says where the change began.

    Args:
        false_alarm_rate: At most this share of steady streams get an alarm in ``horizon`` rows.
        horizon: The rows that the false-alarm rate is for.
        two_sided: Whether a fall is a drift too. Otherwise it restarts the detector silently."""
    def __init__(self, false_alarm_rate: float = 0.05, *, horizon: int = 20000, two_sided: bool = False) -> None: ...

class MajorityClass(kappaplus.learners.baselines.MajorityClass):
    """Predicts the most frequent of the labels revealed so far.

    Its probabilities are the classes' counts, each raised by a half (Krichevsky and Trofimov 1981)."""
    def __init__(self) -> None: ...

class Mixed(kappaplus.streams.generators.rules.Mixed):
    """Two bits and a point of the unit square (Gama et al., 2004).

    Class 0 has at least two of: v is 1, w is 1, and x2 < 0.5 + 0.3 sin(3π x1).

    Args:
        function: 2 swaps the classes.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, function: int = 1, noise: float = 0.0) -> None: ...

class NaiveBayes(kappaplus.learners.naive_bayes.NaiveBayes):
    """Naive Bayes with Gaussian numeric attributes (John and Langley 1995).

    Nominal counts get Laplace's correction, and missing values are skipped. Unlike MOA's, the
    product of densities does not underflow.

    Args:
        fallback: A feature that has been constant within a class rules that class out at any
            other value. If every class is ruled out, predict from the class counts. With False,
            abstain and so predict the first class, as MOA does."""
    def __init__(self, *, fallback: bool = True) -> None: ...

class NoChange(kappaplus.learners.baselines.NoChange):
    """Predicts the latest revealed label (Bifet et al. 2013).

    With entities it is the entity's own, or the majority so far for an entity that has none. Its
    probability is how often that label has come again, but never below another class's."""
    def __init__(self) -> None: ...

class OOB(kappaplus.learners.ensembles.imbalance.OOB):
    """Online bagging that oversamples the rarer classes (Wang, Minku and Yao 2015).

    A member learns a row with a Poisson weight, whose mean is the recent share of the commonest
    class over that of the row's class.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        decay: What the classes' recent shares are multiplied by at each row.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', *, n_models: int = 10, decay: float = 0.9, seed: int | None = None) -> None: ...

class OneLayerNetwork(kappaplus.learners.literature.one_layer.OneLayerNetwork):
    """Sigmoid units fitted exactly to fading rows (reconstructs Martínez-Rego et al. 2011).

    The error is measured before the sigmoid, which makes training a weighted least-squares problem.
    Built from the abstract and the group's later solver. Our choices: both parameters, targets of
    0.05 and 0.95, and standardised inputs.

    Args:
        forgetting: What the weight of every earlier row is multiplied by at each new one.
        ridge: The penalty on the squared coefficients."""
    def __init__(self, *, forgetting: float = 0.99, ridge: float = 0.01) -> None: ...

class OnlineSmoothBoost(kappaplus.learners.ensembles.smooth_boost.OnlineSmoothBoost):
    """Online boosting whose weights stay moderate, even on noisy rows (Chen, Lin and Lu 2012).

    Each member learns a row the more lightly, the more of the members before it got that row
    right. Unlike in MOA, this weight multiplies the row's own instead of replacing it.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        edge: How far above chance each member is assumed to be. Larger values lighten the easy rows
            faster."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', *, n_models: int = 10, edge: float = 0.1) -> None: ...

class OzaBag(kappaplus.learners.ensembles.bagging.OzaBag):
    """Online bagging: each member learns each row with a Poisson weight (Oza and Russell 2001).

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', *, n_models: int = 10, poisson_mean: float = 1.0, seed: int | None = None) -> None: ...

class OzaBagADWIN(kappaplus.learners.ensembles.bagging.OzaBagADWIN):
    """Online bagging that resets its worst member when ADWIN finds drift (Bifet et al. 2009).

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', *, n_models: int = 10, poisson_mean: float = 1.0, seed: int | None = None, delta: float = 0.002) -> None: ...

class OzaBagASHT(kappaplus.learners.ensembles.bagging.OzaBagASHT):
    """Online bagging of trees with size limits of 1, 2, 4 and so on (Bifet et al. 2009).

    A tree that outgrows its limit drops its root, so the small trees follow recent rows and the
    large ones remember more.

    Args:
        learner: The tree that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', *, n_models: int = 10, poisson_mean: float = 1.0, seed: int | None = None) -> None: ...

class PageHinkley(kappaplus.detectors.page_hinkley.PageHinkley):
    """Signals when inputs have stood above their mean for long enough (Page 1954).

    As in MOA, the sum fades and its running minimum is not subtracted, so detection is slower
    after a long stable period. It takes any finite number, and gives no warnings.

    Args:
        min_rows: No drift is signalled until about this many inputs have been seen.
        tolerance: Taken off the sum at each input, so smaller rises are ignored.
        threshold: The summed excess over the mean that is a drift.
        fading: The sum is multiplied by this at each input."""
    def __init__(self, *, min_rows: int = 30, tolerance: float = 0.005, threshold: float = 50.0, fading: float = 0.9999) -> None: ...

class Perceptron(kappaplus.learners.perceptron.Perceptron):
    """A linear model: one sigmoid unit a class, trained on squared error (Bifet et al. 2010).

    As in MOA, inputs are not scaled, a nominal value enters as its index, and the weights of rows
    are ignored. Unlike in MOA, a missing value counts as 0 instead of ruining the model, and a
    class gets its unit when it first appears.

    Args:
        learning_rate: The step of gradient descent.
        seed: Of the first coefficients. By default the run's."""
    def __init__(self, *, learning_rate: float = 1.0, seed: int | None = None) -> None: ...

class PeriodicAlarm(kappaplus.detectors.blind.PeriodicAlarm):
    """Signals a drift at regular intervals, whatever its input is (Bifet 2017).

    Args:
        period: The rows from one alarm to the next."""
    def __init__(self, period: int = 60) -> None: ...

class RDDM(kappaplus.detectors.rddm.RDDM):
    """DDM that forgets old rows, so that it stays quick in long concepts (Barros et al. 2017).

    Args:
        min_rows: The inputs before the first signal.
        warning_level: The standard deviations above the best error rate that are a warning.
        drift_level: The same, for a drift.
        longest_concept: After this many inputs, the error rate is taken from the buffer alone.
        buffer_size: The number of latest inputs that are kept.
        longest_warning: A warning that outlasts this many inputs becomes a drift."""
    def __init__(self, *, min_rows: int = 129, warning_level: float = 1.773, drift_level: float = 2.258, longest_concept: int = 40000, buffer_size: int = 7000, longest_warning: int = 1400) -> None: ...

class RandomAlarm(kappaplus.detectors.blind.RandomAlarm):
    """Signals a drift at random, whatever its input is (Žliobaitė 2013).

    Args:
        rho: The probability of an alarm after each row.
        seed: For the draws. By default it comes from the run's seed."""
    def __init__(self, rho: float = 0.01, *, seed: int | None = None) -> None: ...

class RandomRBF(kappaplus.streams.generators.moving.RandomRBF):
    """Clouds of points round random centres, each of one class (Bifet et al., 2009).

    Args:
        n_features: The inputs.
        n_classes: The classes, which the centres draw from.
        n_centroids: The centres.
        n_drifting: How many of them move; by default, all.
        speed: How far they move at each row, in straight lines that bounce off the unit cube.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, n_features: int = 10, n_classes: int = 2, n_centroids: int = 50, n_drifting: int | None = None, speed: float = 0.0) -> None: ...

class RandomTree(kappaplus.streams.generators.random_tree.RandomTree):
    """Uniform inputs, labelled by a random decision tree (Domingos and Hulten, 2000).

    Args:
        n_classes: The classes, which the leaves draw from.
        n_nominal: The nominal inputs.
        n_values: The values of each of them.
        n_numeric: The numeric inputs, on [0, 1).
        max_depth: The depth at which every node is a leaf.
        first_leaf_depth: The depth from which a node may be one.
        leaf_share: The chance that it then is.
        tree_seed: Fixes the tree, so that two streams can share a concept but not their rows.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows and the tree; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, n_classes: int = 2, n_nominal: int = 5, n_values: int = 5, n_numeric: int = 5, max_depth: int = 5, first_leaf_depth: int = 3, leaf_share: float = 0.15, tree_seed: int | None = None) -> None: ...

class Retrain(kappaplus.learners.retrain.learner.Retrain):
    """Refits a batch model on the labels revealed so far: once, on a schedule or on an alarm.

    Each fit is of a fresh copy, on a data frame with the stream's own columns. Until the first,
    it predicts the latest label. A span is a number of rows, or a duration such as "7d".

    Args:
        model: Anything with ``fit`` and ``predict``, its class, or ``"file.py:name"``.
        every: The span between fits. Without this or a detector, the model is fitted once.
        window: Fit on this many of the latest labelled rows, or on the rows of this duration. By
            default, on all of them.
        detector: Refit when this drift detector fires on the model's errors. If the refit is no
            better, the rows from before the alarm are dropped.
        first: The span before the first fit. By default it is the run's warm-up, or else
            ``every``, ``window`` or 1,000 rows."""
    def __init__(self, model: typing.Any, *, every: typing.Any | None = None, window: typing.Any | None = None, detector: typing.Any | None = None, first: typing.Any | None = None) -> None: ...

class SAMKNN(kappaplus.learners.sam.learner.SAMKNN):
    """Nearest neighbours in a short-term and a long-term memory (Losing, Hammer and Wersing 2016).

    The short-term memory shrinks to the latest rows whenever that lowers its error. What it drops
    goes to the long-term memory, unless newer rows contradict it. Either of them or both together
    vote, whichever has lately been right most often. As in MOA, distances are on unscaled inputs,
    a nominal value enters as its index, and weights are ignored. A missing value is the mean.
    Nothing is random until the memories are full; k-means then draws from the run's seed.

    Args:
        k: How many neighbours vote.
        max_rows: The most points in both memories together. Beyond it, k-means halves the long-term
            memory.
        min_window: The smallest size that the short-term memory is cut to.
        long_term_share: The share of ``max_rows`` that the long-term memory is filled up to before
            it is halved."""
    def __init__(self, k: int = 5, *, max_rows: int = 5000, min_window: int = 50, long_term_share: float = 0.4) -> None: ...

class SEA(kappaplus.streams.generators.rules.SEA):
    """Three inputs on [0, 10); class 0 if x1 + x2 is at most a threshold (Street and Kim, 2001).

    Args:
        function: 1 to 4, for a threshold of 8, 9, 7 or 9.5.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, function: int = 1, noise: float = 0.1) -> None: ...

class SEED(kappaplus.detectors.seed.SEED):
    """Signals when the mean differs across a boundary between blocks (Huang et al. 2014).

    It tests as ADWIN does, but only between blocks, and merges blocks with like means. As in MOA,
    a fall signals too. There are no warnings.

    Args:
        delta: The test's chance of error.
        block_size: The inputs in a new block, and between tests.
        merge_tolerance: Times ``tolerance_growth``, the gap in means that blocks merge across.
        tolerance_growth: The gap grows by this many ``merge_tolerance`` with each older block.
        merge_every: The new blocks between merges."""
    def __init__(self, *, delta: float = 0.05, block_size: int = 32, merge_tolerance: float = 0.01, tolerance_growth: float = 0.8, merge_every: int = 75) -> None: ...

class SGBT(kappaplus.learners.gradient.sgbt.SGBT):
    """Gradient boosting of regression trees that adapt to drift (Gunasekara et al. 2024).

    Each stage's tree learns the error that the stages before it leave in the log-odds. More than
    two classes get a booster each. A nominal feature becomes indicators, a missing number is the
    mean, and the weights of rows are ignored. Unlike in MOA, the probabilities are not inflated.

    Args:
        n_models: The number of stages.
        learning_rate: What each tree's output is multiplied by.
        feature_share: The share of the features that a stage sees.
        grace_period: The number of rows that a leaf learns between its attempts to split.
        split_confidence: The chance of a wrong split that the Hoeffding bound allows.
        tie_threshold: A leaf splits even without a clear winner once the bound is below this.
        n_thresholds: How many of a leaf's rows supply the thresholds that it tries. MOA tries them
            all.
        max_megabytes: The cap on the memory. At it, the trees start again one at a time.
        seed: Of the stages' features. By default the run's."""
    def __init__(self, *, n_models: int = 100, learning_rate: float = 0.0125, feature_share: float = 0.75, grace_period: int = 25, split_confidence: float = 0.05, tie_threshold: float = 0.05, n_thresholds: int = 16, max_megabytes: float = 1024.0, seed: int | None = None) -> None: ...

class SPRT(kappaplus.detectors.sprt.SPRT):
    """Signals when a doubled error rate is much the likelier (reconstructs Ross et al. 2012).

    It is a Bernoulli CUSUM, built from a summary of the paper. Our choices: the usual rate is the
    one since the last alarm, the raised rate goes at most half of the way to 1, and Siegmund's
    approximation sets the threshold. There are no warnings.

    Args:
        run_length: On independent errors, there is about one false alarm in this many rows."""
    def __init__(self, *, run_length: int = 400) -> None: ...

class STAGGER(kappaplus.streams.generators.rules.STAGGER):
    """Objects with a size, a colour and a shape (Schlimmer and Granger, 1986).

    Args:
        function: Class 1 is small and red (1), green or a circle (2), or not small (3).
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, function: int = 1, noise: float = 0.0) -> None: ...

class STEPD(kappaplus.detectors.stepd.STEPD):
    """Signals when the recent error rate differs from the earlier (Nishida and Yamauchi 2007).

    As in MOA, a fall signals too. Unlike in MOA, a gap smaller than the continuity correction is
    no evidence, so constant input raises no alarm.

    Args:
        window: The number of recent inputs.
        drift_significance: The two-sided p-value below which there is a drift.
        warning_significance: The same, for a warning."""
    def __init__(self, *, window: int = 30, drift_significance: float = 0.003, warning_significance: float = 0.05) -> None: ...

class SWT(kappaplus.learners.swt.SWT):
    """Shows any learner the latest labels as further inputs (Bifet et al. 2013).

    They are the entity's latest *revealed* labels, as nominal features before the others. Unlike
    in MOA, a row whose label is late is learned with the labels that it was predicted with.

    Args:
        learner: Any learner, its spec, or a model of another library.
        lags: How many of the latest labels it is shown."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', lags: int = 1) -> None: ...

class SeasonalNaive(kappaplus.learners.seasonal.SeasonalNaive):
    """Predicts the label of the row one period back, among the entity's own rows.

    If that label is not revealed, it goes back whole periods to one that is, and failing that
    predicts as No-Change. Its probability is how often such a guess has been right, but never
    below another class's. See Hyndman and Athanasopoulos (2021), section 5.2.

    Args:
        period: The period in rows. By default it keeps looking for one in the labels revealed so
            far, of up to about 3,000 rows, or fewer with many entities."""
    def __init__(self, period: int | None = None) -> None: ...

class Sine(kappaplus.streams.generators.rules.Sine):
    """Points of the unit square, below or above a sine curve (Gama et al., 2004).

    Args:
        function: Class 0 is x2 < sin(x1) (1) or x2 < 0.5 + 0.3 sin(3π x1) (3); 2 and 4 swap the
            classes. x3 and x4 are irrelevant.
        noise: The share of labels flipped.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, function: int = 1, noise: float = 0.0) -> None: ...

class StreamingRandomPatches(kappaplus.learners.ensembles.forest.StreamingRandomPatches):
    """Bagged trees that each see one random share of the features (Gomes et al. 2019).

    Drift is handled as in `AdaptiveRandomForest`. Unlike in MOA, a promoted tree does not go on
    to learn every row twice.

    Args:
        learner: The tree that each member is a copy of.
        n_models: The number of trees.
        feature_share: The share of the features that a tree sees.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        warning_delta: The confidence of the ADWIN whose alarm starts a tree's successor.
        drift_delta: The confidence of the ADWIN whose alarm replaces the tree.
        max_megabytes: The cap on the memory of all trees and their successors together, which get
            equal shares. The cap of ``learner`` holds too.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree(grace_period=50, split_confidence=0.01)', *, n_models: int = 100, feature_share: float = 0.6, poisson_mean: float = 6.0, warning_delta: float = 0.0001, drift_delta: float = 1e-05, max_megabytes: float = 1024.0, seed: int | None = None) -> None: ...

class TASVM(kappaplus.learners.literature.tasvm.TASVM):
    """A chain of SVMs, each tied to its neighbours in time (reconstructs Grinblat et al. 2011).

    After each window of rows the last ``n_windows`` are fitted jointly, and the newest machine
    predicts. Built from the abstract and a derivation of the dual. Our choices: the parameters, a
    linear kernel on standardised inputs, and one class against the rest. The weights of rows are
    ignored. Needs scikit-learn.

    Args:
        window: The number of rows that each machine is fitted to.
        n_windows: The number of machines in the chain.
        coupling: The penalty on the difference between neighbouring machines.
        cost: The SVM's C: the penalty on a row inside the margin."""
    def __init__(self, *, window: int = 100, n_windows: int = 5, coupling: float = 10.0, cost: float = 1.0) -> None: ...

class TemporalCorrection(kappaplus.learners.temporal_correction.TemporalCorrection):
    """Multiplies any learner's P(y | x) by P(y | latest label) / P(y) (Žliobaitė et al. 2015).

    That is Bayes' rule if, given the class, the inputs say nothing about the latest label. Both
    factors are counted from the revealed labels. The transitions start from one imagined row that
    is shared out as P(y), so a label that nothing has followed yet corrects nothing. A learner
    that is certain of one class cannot be corrected.

    Args:
        learner: The learner whose probabilities are corrected."""
    def __init__(self, learner: typing.Any = 'NaiveBayes') -> None: ...

class TemporalEnsemble(kappaplus.learners.temporal.ensemble.TemporalEnsemble):
    """One learner for any stream, which uses the past of the labels and of the inputs.

    Seven experts give their opinions: `BlindEnsemble`, a search for a rule on an input's trailing
    mean, two small networks, two sets of neighbours under learned distances, and boosted trees. A
    stack (Wolpert 1992) learns how far to trust each, and on a long stream those that add nothing
    sleep. Until the stack has made clearly fewer mistakes than the simple blind baselines, the best
    of those may overrule it. Only the trees and those baselines heed the weights of rows.

    Args:
        seed: Fixes the networks' first weights and the trees' samples. By default it is the run's."""
    def __init__(self, *, seed: int | None = None) -> None: ...

class UOB(kappaplus.learners.ensembles.imbalance.UOB):
    """Online bagging that undersamples the commoner classes (Wang, Minku and Yao 2015).

    A member learns a row with a Poisson weight, whose mean is the recent share of the rarest class
    over that of the row's class. Among more than two classes one is nearly always absent, which
    would stop all learning. So there a class counts as no rarer than it has been overall.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        decay: What the classes' recent shares are multiplied by at each row.
        seed: Of its random draws. By default the run's."""
    def __init__(self, learner: typing.Any = 'HoeffdingTree', *, n_models: int = 10, decay: float = 0.9, seed: int | None = None) -> None: ...

class Waveform(kappaplus.streams.generators.waveform.Waveform):
    """Three classes, each a noisy mix of two of three triangular waves (Breiman et al., 1984).

    Args:
        irrelevant: Whether 19 inputs of pure noise follow the wave's 21.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's."""
    def __init__(self, *, rows: int | None = None, seed: int | None = None, irrelevant: bool = False) -> None: ...

def alarms(data: typing.Any, learner: typing.Any = 'NaiveBayes', detector: typing.Any = None, *, drifts: collections.abc.Iterable[int] | None = None, progress: collections.abc.Callable[[str, int, int | None], None] | None = None, trials: int = 199, tolerance: int | None = None, separator: str | None = None, header: int | None = None, decimal: typing.Optional[typing.Literal['.', ',']] = None, date_format: str | None = None, tidy_labels: bool = False, target: str | None = None, drop: str | collections.abc.Sequence[str] = ..., nominal: str | collections.abc.Sequence[str] = ..., keep: str | collections.abc.Sequence[str] = ..., entity: str | None = None, time: str | None = None, label_time: str | None = None, limit: int | None = None, delay: typing.Any = 0, warm_up: typing.Any | None = None, metric: typing.Optional[typing.Literal['accuracy', 'balanced_accuracy', 'macro_f1', 'g_mean', 'brier', 'log_loss', 'auc', 'average_precision', 'cost']] = None, seed: int = 1, jobs: int | None = None) -> kappaplus.commands.alarms.AlarmsResult:
    """Test whether a drift detector finds drift, or only follows runs of labels.

    The learner is restarted at each alarm. Its accuracy is compared with that under the same
    alarms at random times (Žliobaitė 2013), and with that on copies of the stream that keep its
    runs and lose its drift. The verdict is ``better`` only if it passes both tests.

    Args:
        data: Anything that `evaluate` takes. Its rows are held in memory.
        learner: The learner that alarms restart, or its spec. `Retrain` is refitted instead.
        detector: The drift detector, or its spec; by default DDM, or the one that `Retrain` has.
        drifts: The rows, from 0, at which the concept is known to change. Generators know theirs.
        progress: As in `evaluate`.
        trials: Runs with alarms at random times; half as many have the drift shuffled away. The
            least p-value is 1 / (runs + 1).
        tolerance: The rows after a known drift within which an alarm detects it; by default, a
            quarter of a typical concept.
        separator: The character between the fields of a CSV file, or tab or space.
        header: The line that names the columns, or 0 if none does.
        decimal: The decimal mark of numbers written as text.
        date_format: How times are written, as for strptime: '%d/%m/%y %H:%M'.
        tidy_labels: Merge labels such as Co and CO, and read NA as missing, however common.
        target: The label column; by default, the last.
        drop: Columns to leave out.
        nominal: Columns whose numbers are categories.
        keep: Columns to take as they are: never set aside, each spelling its own value.
        entity: The column that says whose row it is. Each has its own previous label.
        time: The column that says when each row was predicted; by default, a plain date.
        label_time: The column that says when each label arrived.
        limit: Read only this many rows.
        delay: Reveal each label this late: rows, or a time such as 2d.
        warm_up: Learn from every row, but score only after this many rows or this time.
        metric: What verdicts rest on: accuracy, balanced_accuracy, macro_f1, g_mean, brier,
            log_loss, auc, average_precision, cost. By default, accuracy for classes and brier for a
            column of probabilities.
        seed: The seed of whatever is random and has none of its own.
        jobs: Cores to use; by default, all. It changes no result."""

def audit(data: typing.Any = 'electricity', learners: typing.Any = None, *, out: str | os.PathLike[str] | None = None, progress: collections.abc.Callable[[str, int, int | None], None] | None = None, watch: collections.abc.Callable[[collections.abc.Callable[[], kappaplus.evaluation.results.Evaluation]], None] | None = None, separator: str | None = None, header: int | None = None, decimal: typing.Optional[typing.Literal['.', ',']] = None, date_format: str | None = None, tidy_labels: bool = False, target: str | None = None, drop: str | collections.abc.Sequence[str] = ..., nominal: str | collections.abc.Sequence[str] = ..., keep: str | collections.abc.Sequence[str] = ..., entity: str | None = None, time: str | None = None, label_time: str | None = None, weight: str | None = None, limit: int | None = None, positive: collections.abc.Hashable = None, delay: typing.Any = 0, warm_up: typing.Any | None = None, last: typing.Any | None = None, metric: typing.Optional[typing.Literal['accuracy', 'balanced_accuracy', 'macro_f1', 'g_mean', 'brier', 'log_loss', 'auc', 'average_precision', 'cost']] = None, miss_cost: float | None = None, window: int | None = None, fading: float | None = None, seed: int = 1, jobs: int | None = None) -> kappaplus.commands.audit.AuditResult:
    """Check whether a dataset is a fair benchmark, and rank learners on it.

    The audit finds how far the labels predict themselves (Žliobaitė 2013; Bifet et al. 2013),
    whether they are a rule on the inputs, and whether the stream drifts. It then ranks learners
    against the blind baselines, and tests a drift detector against random alarms.

    Args:
        data: Anything that `evaluate` takes.
        learners: One learner or spec, or a list of them. By default, seven that range from naive
            Bayes to TemporalEnsemble.
        out: A folder to write ``report.html`` in. Without one, nothing is written.
        progress: As in `evaluate`.
        watch: As in `evaluate`.
        separator: The character between the fields of a CSV file, or tab or space.
        header: The line that names the columns, or 0 if none does.
        decimal: The decimal mark of numbers written as text.
        date_format: How times are written, as for strptime: '%d/%m/%y %H:%M'.
        tidy_labels: Merge labels such as Co and CO, and read NA as missing, however common.
        target: The label column; by default, the last.
        drop: Columns to leave out.
        nominal: Columns whose numbers are categories.
        keep: Columns to take as they are: never set aside, each spelling its own value.
        entity: The column that says whose row it is. Each has its own previous label.
        time: The column that says when each row was predicted; by default, a plain date.
        label_time: The column that says when each label arrived.
        weight: The column of each row's weight in learning.
        limit: Read only this many rows.
        positive: The event class of two; by default 1, true or yes.
        delay: Reveal each label this late: rows, or a time such as 2d.
        warm_up: Learn from every row, but score only after this many rows or this time.
        last: Learn from every row, but score only the last rows, or days as in 7d.
        metric: What verdicts rest on: accuracy, balanced_accuracy, macro_f1, g_mean, brier,
            log_loss, auc, average_precision, cost. By default, accuracy for classes and brier for a
            column of probabilities.
        miss_cost: A missed event costs as much as X false alarms. Implies --metric cost.
        window: The rows behind each point of a curve; by default, 1,000.
        fading: Instead of a window, fade curves by this factor a row, such as 0.999.
        seed: The seed of whatever is random and has none of its own.
        jobs: Cores to use; by default, all. It changes no result."""

def check_detector(detector: typing.Any, *, skip: collections.abc.Collection[str] = ...) -> builtins.list[str]:
    """Test that a drift detector is sound, and return the names of the checks passed.

    Clones of it must fire when errors rise, and signal alike in every run, after a reset and after
    pickling. docs/extending.md lists the checks.

    Args:
        detector: A detector, its class, a spec, or a detector of another library.
        skip: The names of checks to leave out.

    Raises:
        ContractError: With a line for each check that failed."""

def check_learner(learner: typing.Any, *, rows: int = 1200, skip: collections.abc.Collection[str] = ...) -> builtins.list[str]:
    """Test that a learner's scores can be trusted, and return the names of the checks passed.

    Clones of it run on a short, awkward stream. They must use no label before it is revealed, and
    answer alike in blocks, row by row and after saving. docs/extending.md lists the checks.

    Args:
        learner: A learner, its class, a spec, or a model of another library.
        rows: The length of the stream. Make it long enough for any periodic work to happen.
        skip: The names of checks to leave out.

    Raises:
        ContractError: With a line for each check that failed, and the row at which it did."""

def evaluate(data: typing.Any, learners: typing.Any, *, predictions: str | os.PathLike[str] | None = None, probabilities: bool = False, curve: str | os.PathLike[str] | None = None, checkpoint: str | os.PathLike[str] | None = None, progress: collections.abc.Callable[[str, int, int | None], None] | None = None, watch: collections.abc.Callable[[collections.abc.Callable[[], kappaplus.evaluation.results.Evaluation]], None] | None = None, separator: str | None = None, header: int | None = None, decimal: typing.Optional[typing.Literal['.', ',']] = None, date_format: str | None = None, tidy_labels: bool = False, target: str | None = None, drop: str | collections.abc.Sequence[str] = ..., nominal: str | collections.abc.Sequence[str] = ..., keep: str | collections.abc.Sequence[str] = ..., entity: str | None = None, time: str | None = None, label_time: str | None = None, weight: str | None = None, limit: int | None = None, positive: collections.abc.Hashable = None, delay: typing.Any = 0, delay_spread: typing.Optional[typing.Literal['uniform', 'exponential']] = None, label_share: float | None = None, warm_up: typing.Any | None = None, last: typing.Any | None = None, metric: typing.Optional[typing.Literal['accuracy', 'balanced_accuracy', 'macro_f1', 'g_mean', 'brier', 'log_loss', 'auc', 'average_precision', 'cost']] = None, miss_cost: float | None = None, window: int | None = None, fading: float | None = None, seed: int = 1, jobs: int | None = None) -> kappaplus.commands.evaluated.EvaluationResult:
    """Evaluate learners prequentially, and judge each against the strongest blind baseline.

    Each row is predicted, and learned once its label is revealed (Gama, Sebastião and Rodrigues
    2013). The learners are cloned, so they are left as they were; the trained clones are the
    result's ``models``.

    Args:
        data: A built-in name, a generator, a path, ``"-"``, a table, an ``(X, y)`` pair, or an
            iterator of ``(dict, label)``.
        learners: One learner or spec, or a list of them.
        predictions: A CSV file for every prediction, which `score` can read.
        probabilities: Ask the learners for probabilities, whatever the metric. The result then
            has every metric, and ``predictions`` a column for each learner and class.
        curve: A CSV file for the scores over time.
        checkpoint: A file to save progress in, and to resume from.
        progress: Called with a stage's name, the rows done, and the total if it is known.
        watch: Called after each block with a function that gives the evaluation so far.
        separator: The character between the fields of a CSV file, or tab or space.
        header: The line that names the columns, or 0 if none does.
        decimal: The decimal mark of numbers written as text.
        date_format: How times are written, as for strptime: '%d/%m/%y %H:%M'.
        tidy_labels: Merge labels such as Co and CO, and read NA as missing, however common.
        target: The label column; by default, the last.
        drop: Columns to leave out.
        nominal: Columns whose numbers are categories.
        keep: Columns to take as they are: never set aside, each spelling its own value.
        entity: The column that says whose row it is. Each has its own previous label.
        time: The column that says when each row was predicted; by default, a plain date.
        label_time: The column that says when each label arrived.
        weight: The column of each row's weight in learning.
        limit: Read only this many rows.
        positive: The event class of two; by default 1, true or yes.
        delay: Reveal each label this late: rows, or a time such as 2d.
        delay_spread: Random delays, with --delay as their mean: uniform or exponential.
        label_share: Score every row, but reveal only this share of the labels, at random.
        warm_up: Learn from every row, but score only after this many rows or this time.
        last: Learn from every row, but score only the last rows, or days as in 7d.
        metric: What verdicts rest on: accuracy, balanced_accuracy, macro_f1, g_mean, brier,
            log_loss, auc, average_precision, cost. By default, accuracy for classes and brier for a
            column of probabilities.
        miss_cost: A missed event costs as much as X false alarms. Implies --metric cost.
        window: The rows behind each point of a curve; by default, 1,000.
        fading: Instead of a window, fade curves by this factor a row, such as 0.999.
        seed: The seed of whatever is random and has none of its own.
        jobs: Cores to use; by default, all. It changes no result.

    Ctrl-C ends the run early: the result covers the rows so far, and is marked as interrupted."""

def grid(experiment: str | os.PathLike[str] | collections.abc.Mapping[str, typing.Any], *, out: str | os.PathLike[str] | None = None, scheduler: str | None = None, progress: collections.abc.Callable[[str, int, int | None], None] | None = None, separator: str | None = None, header: int | None = None, decimal: typing.Optional[typing.Literal['.', ',']] = None, date_format: str | None = None, tidy_labels: bool = False, limit: int | None = None, positive: collections.abc.Hashable = None, jobs: int | None = None) -> kappaplus.commands.grid.GridResult:
    """Evaluate every learner and blind baseline on every dataset, seed and delay.

    Args:
        experiment: A TOML file, or a dict with the same content.
        out: The folder for finished cells, tables and figures. A rerun reuses the cells that it
            finds there. Without one, nothing is written.
        scheduler: The address of a Dask scheduler whose workers run the cells.
        progress: Called with a stage's name, the cells done and their total.
        separator: The character between the fields of a CSV file, or tab or space.
        header: The line that names the columns, or 0 if none does.
        decimal: The decimal mark of numbers written as text.
        date_format: How times are written, as for strptime: '%d/%m/%y %H:%M'.
        tidy_labels: Merge labels such as Co and CO, and read NA as missing, however common.
        limit: Read only this many rows.
        positive: The event class of two; by default 1, true or yes.
        jobs: Cores to use; by default, all. It changes no result."""

def list() -> kappaplus.commands.list.Listing:
    """List the learners, detectors, datasets and generators, with their parameters."""

def load(path: str | os.PathLike[str], *classes: type[kappaplus.recipes.pickling.StoredRecipe]) -> kappaplus.learners.base.Learner:
    """Open a model that `Learner.save` wrote, in this release or an earlier one.

    Nothing in the file is run, and the model goes on as if it had never been saved.

    Args:
        path: The file.
        classes: Your own learner and detector classes, if the model has any."""

def reproduce(electricity: str | os.PathLike[str] | None = None, *, out: str | os.PathLike[str] | None = None, progress: collections.abc.Callable[[str, int, int | None], None] | None = None, seed: int = 1, jobs: int | None = None) -> kappaplus.commands.reproduce.ReproduceResult:
    """Redo the tables and figures of Žliobaitė (2013) and Bifet et al. (2013).

    Args:
        electricity: Your copy of the raw Elec2 file, for Table 1. By default it is rebuilt from
            the embedded data.
        out: A folder for the page, each figure as a PDF, and each table as CSV and LaTeX. Without
            one, nothing is written.
        progress: Called with a stage's name, the rows done and their total.
        seed: The seed of whatever is random and has none of its own.
        jobs: Cores to use; by default, all. It changes no result."""

def score(log: typing.Any, prediction: str | collections.abc.Sequence[str] = ..., *, probabilities: str | collections.abc.Sequence[str] = ..., curve: str | os.PathLike[str] | None = None, progress: collections.abc.Callable[[str, int, int | None], None] | None = None, watch: collections.abc.Callable[[collections.abc.Callable[[], kappaplus.evaluation.results.Evaluation]], None] | None = None, separator: str | None = None, header: int | None = None, decimal: typing.Optional[typing.Literal['.', ',']] = None, date_format: str | None = None, tidy_labels: bool = False, target: str | None = None, drop: str | collections.abc.Sequence[str] = ..., nominal: str | collections.abc.Sequence[str] = ..., keep: str | collections.abc.Sequence[str] = ..., entity: str | None = None, time: str | None = None, label_time: str | None = None, limit: int | None = None, positive: collections.abc.Hashable = None, labels: typing.Any = None, key: str | None = None, assume: collections.abc.Hashable = None, after: typing.Any | None = None, delay: typing.Any = 0, warm_up: typing.Any | None = None, last: typing.Any | None = None, metric: typing.Optional[typing.Literal['accuracy', 'balanced_accuracy', 'macro_f1', 'g_mean', 'brier', 'log_loss', 'auc', 'average_precision', 'cost']] = None, miss_cost: float | None = None, window: int | None = None, fading: float | None = None, jobs: int | None = None, against: str | None = None, min_margin: float = 0.0) -> kappaplus.commands.score.ScoreResult:
    """Judge a log of predictions against the blind baselines, and show where they err.

    No model is needed. Give ``delay``, or ``time`` and ``label_time``, if the model had to wait
    for its labels: the baselines then wait too.

    Args:
        log: A path, ``"-"`` or a table, with a label and the predictions on each row.
        prediction: A column of predicted classes, or of the event's probabilities; or several.
        probabilities: The prefix of a model's columns of probabilities, each of which is named
            by the prefix and then a class; or several prefixes.
        curve: A CSV file for the scores over time.
        progress: As in `evaluate`.
        watch: As in `evaluate`.
        separator: The character between the fields of a CSV file, or tab or space.
        header: The line that names the columns, or 0 if none does.
        decimal: The decimal mark of numbers written as text.
        date_format: How times are written, as for strptime: '%d/%m/%y %H:%M'.
        tidy_labels: Merge labels such as Co and CO, and read NA as missing, however common.
        target: The label column; by default, the last.
        drop: Columns to leave out.
        nominal: Columns whose numbers are categories.
        keep: Columns to take as they are: never set aside, each spelling its own value.
        entity: The column that says whose row it is. Each has its own previous label.
        time: The column that says when each row was predicted; by default, a plain date.
        label_time: The column that says when each label arrived.
        limit: Read only this many rows.
        positive: The event class of two; by default 1, true or yes.
        labels: A second table that holds the labels, and perhaps their times.
        key: The column by which --labels match rows.
        assume: The label of a row that has none by --after.
        after: How long to wait for a label before --assume. Younger rows are pending.
        delay: Reveal each label this late: rows, or a time such as 2d.
        warm_up: Learn from every row, but score only after this many rows or this time.
        last: Learn from every row, but score only the last rows, or days as in 7d.
        metric: What verdicts rest on: accuracy, balanced_accuracy, macro_f1, g_mean, brier,
            log_loss, auc, average_precision, cost. By default, accuracy for classes and brier for a
            column of probabilities.
        miss_cost: A missed event costs as much as X false alarms. Implies --metric cost.
        window: The rows behind each point of a curve; by default, 1,000.
        fading: Instead of a window, fade curves by this factor a row, such as 0.999.
        jobs: Cores to use; by default, all. It changes no result.
        against: The incumbent's predictions. The gate also needs a lead over them.
        min_margin: The gate needs a lead of at least X, in the metric's units: 0.02 is two points
            of accuracy."""

def stream(data: typing.Any, *, separator: str | None = None, header: int | None = None, decimal: typing.Optional[typing.Literal['.', ',']] = None, date_format: str | None = None, tidy_labels: bool = False, target: str | None = None, drop: str | collections.abc.Sequence[str] = ..., nominal: str | collections.abc.Sequence[str] = ..., keep: str | collections.abc.Sequence[str] = ..., entity: str | None = None, time: str | None = None, label_time: str | None = None, weight: str | None = None, limit: int | None = None, positive: collections.abc.Hashable = None) -> kappaplus.streams.stream.Stream:
    """Read data as the commands do. Iterate over the result for ``(dict, label)`` pairs, or call
    its ``save`` to write the rows as CSV, ARFF or Parquet.

    Args:
        data: A built-in name, a generator, a path, ``"-"``, a table, an ``(X, y)`` pair, or an
            iterator of ``(dict, label)``.
        separator: The character between the fields of a CSV file, or tab or space.
        header: The line that names the columns, or 0 if none does.
        decimal: The decimal mark of numbers written as text.
        date_format: How times are written, as for strptime: '%d/%m/%y %H:%M'.
        tidy_labels: Merge labels such as Co and CO, and read NA as missing, however common.
        target: The label column; by default, the last.
        drop: Columns to leave out.
        nominal: Columns whose numbers are categories.
        keep: Columns to take as they are: never set aside, each spelling its own value.
        entity: The column that says whose row it is. Each has its own previous label.
        time: The column that says when each row was predicted; by default, a plain date.
        label_time: The column that says when each label arrived.
        weight: The column of each row's weight in learning.
        limit: Read only this many rows.
        positive: The event class of two; by default 1, true or yes."""
