"""Takes the learners' counts from a checkpoint of the first format."""

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.evaluation.scoring import Scorer
from kappaplus.evaluation.tally import TRUTH
from kappaplus.storage import archive


def take_learners_counts(scorer: Scorer, old: archive.Arrays) -> None:
    """``scorer`` has counted the same rows, with every learner abstaining.

    Both tallies begin with the truth, the results and No-Change. The old one does not say which
    of a learner's predictions were the hits, so its outcomes are all entered as misses.
    """
    tally, no_change = scorer.tally, scorer.baselines["no_change"]
    if any(tally.hits[p] != old["hits"][p] for p in (TRUTH, no_change)):
        raise InputError(
            "The checkpoint was made by a release that revealed this stream's labels at other "
            "moments, so its scores cannot be carried on. Delete it to start afresh."
        )
    scorer.counts_by_class = False
    own = slice(scorer.results.start, scorer.results.stop)
    columns = min(tally.columns, old["predicted"].shape[1])
    for name in ("hits", "weight", "recent_hits", "ring"):
        getattr(tally, name)[own] = old[name][own]
    for name in ("point_hits", "point_accuracy", "point_chance"):
        getattr(tally, name)[:, own] = old[name][:, own]
    tally.recent_predicted[own, :columns] = old["recent_predicted"][own, :columns]
    tally.outcomes[own, : 2 * columns : 2] = old["predicted"][own, :columns]

    # A learner differs from a baseline on no more rows than by way of No-Change. Too high a count
    # only widens the confidence sequence.
    by_way = old["disagreements"][own, no_change, None] + tally.disagreements[no_change]
    by_way[:, : no_change + 1] = old["disagreements"][own, : no_change + 1]
    tally.disagreements[own] = np.minimum(by_way, tally.scored)
    tally.disagreements[:, own] = tally.disagreements[own].T
