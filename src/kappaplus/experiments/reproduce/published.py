"""What the papers print, and the learner that stands for each row. Accuracies are in percent."""

from dataclasses import dataclass

NO_CHANGE = "moving average of one"


@dataclass(frozen=True)
class Row:
    """
    Attributes:
        name: As the paper prints it.
        spec: Our learner, or None if we cannot tell what was run.
        protocol: How the published figure was obtained, as far as we know.
        reason: What we know about a difference of more than a point, should there be one.
        rebuilt_reason: Takes its place on the rebuilt file.
    """

    name: str
    accuracy: float | None
    spec: str | None
    seconds: float | None = None
    megabytes: float | None = None
    source: str = ""
    protocol: str | None = None
    reason: str = "Not known."
    rebuilt_reason: str | None = None
    reconstruction: bool = False


THIRD_AUE = Row(
    "AccuracyUpdatedEnsemble", 70.6, None, 7.36, 0.73,
    reason="Unidentified. Its reference, time and memory suggest another version of AUE1, which "
    "bore this name in MOA until August 2012.",
)  # fmt: skip

# Where naive Bayes rules every class out, MOA predicts the first and we use the class counts. That
# moves some of Table 1's figures by a point, so its rows ask for MOA's way.
_BAYES, _TREE = "NaiveBayes(fallback=False)", "HoeffdingTree(fallback=False)"
_QUICK_TREE = "HoeffdingTree(grace_period=100, split_confidence=0.01, fallback=False)"

TABLE_1 = (
    Row(
        "LeveragingBag", 88.6, f"LeveragingBag({_TREE})", 8.83, 0.62,
        reason="Today's MOA also gives about 90.3. In January 2013 it began to count a row's "
        "weight in its Gaussian estimates, which affects every bagged learner.",
    ),
    Row("AdaHoeffdingOptionTree", 86.7, "AdaHoeffdingOptionTree(fallback=False)", 1.61, 0.71),
    Row(NO_CHANGE, 85.3, "NoChange"),
    Row("SingleClassifierDrift EDDM", 84.9, f"DriftReset({_BAYES}, EDDM)", 1.00, 0.00),
    Row("OzaBagADWIN", 84.5, f"OzaBagADWIN({_TREE})", 3.81, 0.21),
    Row("HoeffdingAdaptiveTree", 83.6, "HoeffdingAdaptiveTree(fallback=False)", 0.97, 0.02),
    Row(
        "SingleClassifierDrift DDM", 82.7, f"DriftReset({_BAYES}, DDM)", 2.23, 0.00,
        rebuilt_reason="The rebuilt file is not quite the raw one, and a small change moves all "
        "later alarms. MOA gives 84.4 on the rebuilt file and 82.7 on the raw one.",
    ),
    Row("AccuracyUpdatedEnsemble2", 77.6, f"AUE2({_QUICK_TREE})", 5.04, 0.96),
    Row("NaiveBayes", 74.2, _BAYES, 0.30, 0.01),
    Row("AccuracyUpdatedEnsemble1", 72.8, f"AUE1({_QUICK_TREE})", 7.25, 0.74),
    Row("AccuracyWeightedEnsemble", 71.1, "AWE", 6.33, 0.37),
    THIRD_AUE,
    Row("MajorityClass", 57.5, "MajorityClass", 0.20, 0.00),
)  # fmt: skip

# What `THIRD_AUE` might have been.
AUE_CANDIDATES = {
    "AUE1 as it is": f"AUE1({_QUICK_TREE})",
    "AUE1 with naive Bayes leaves": f"AUE1({_QUICK_TREE[:-1]}, leaf_prediction='naive_bayes'))",
    "AUE1 with majority leaves": f"AUE1({_QUICK_TREE[:-1]}, leaf_prediction='majority'))",
    "AUE1 with default trees": f"AUE1({_TREE})",
    "AUE1 with naive Bayes members": f"AUE1({_BAYES})",
    "AUE1 with 10 voters": f"AUE1({_QUICK_TREE}, n_models=10)",
    "AUE1 with no reserve": f"AUE1({_QUICK_TREE}, n_stored=15)",
    "AUE1 with chunks of 1,000": f"AUE1({_QUICK_TREE}, chunk_size=1000)",
    "AUE2 with 15 voters": f"AUE2({_QUICK_TREE}, n_models=15)",
}

_OTHER_ROWS = "The published figure is probably for other rows."
_FROM_ABSTRACT = "Not known. Ours was built from an abstract, with parameters of our own."

TABLE_2 = (
    Row(
        "DDM", 89.6, "DriftReset(HoeffdingTree, DDM)", source="Gama et al. 2004",
        protocol="A subset; probably the last day, as 43 of 48 is 89.6%.",
        reason="The published figure is for a subset.",
    ),
    Row(
        "Learn++.CDS", 88.5, "LearnCDS", source="Ditzler and Polikar 2013", reconstruction=True,
        protocol="Probably 27,549 rows without the prices, a batch at a time; perhaps with one "
        "class thinned out.",
        reason="The published figure is probably for other rows and features, and CART members.",
    ),
    Row(
        "KNN-SPRT", 88.0, "DriftReset(KNN(k=3), SPRT(run_length=100))", source="Ross et al. 2012",
        reconstruction=True,
        protocol="Probably test-then-train on all rows, at the best of several false-alarm rates.",
    ),
    Row(
        "GRI", 88.0, "GRI", source="Tomczak and Gonczarek 2013", reconstruction=True,
        reason=_FROM_ABSTRACT,
    ),
    Row(
        "FISH3", 86.2, "FISH3", source="Žliobaitė 2011", reconstruction=True,
        protocol="Probably test-then-train on 2,956 rows.", reason=_OTHER_ROWS,
    ),
    Row("EDDM-IB1", 85.7, "DriftReset(KNN(k=1), EDDM)", source="Baena-García et al. 2006"),
    Row(NO_CHANGE, 85.3, "NoChange", source="The note", protocol="Test-then-train on all rows."),
    Row(
        "ASHT", 84.8, "OzaBagASHT", source="Bifet and Gavaldà 2009",
        reason="Not known in full. MOA also gives 81.5 here, and 83.2 with the date and day.",
    ),
    Row("bagADWIN", 82.8, "OzaBagADWIN", source="Bifet and Gavaldà 2009"),
    Row(
        "DWM-NB", 80.8, "DWM", source="Kolter and Maloof 2007",
        reason="Not known. MOA's DWM also gives 79.3 here.",
    ),
    Row(
        "Local detection", 80.4, "LocalDetection", source="Gama and Castillo 2006",
        reconstruction=True, protocol="Probably the last week, as 270 of 336 is 80.4%.",
        reason=_OTHER_ROWS,
    ),
    Row("Perceptron", 79.1, "Perceptron", source="Bifet et al. 2010"),
    Row(
        "ADWIN", 76.6, "ADWINNaiveBayes", source="Bifet and Gavaldà 2007", reconstruction=True,
        protocol="Probably tested on the latest 48 rows; on the next row, the paper has 72.7%.",
        reason="Not known. The protocol probably differs, and the bins are ours.",
    ),
    Row(
        "EAE", 76.6, "EAE", source="Probably Jackowski 2014; only the slides list it",
        reconstruction=True, protocol="A chunk at a time.", reason=_FROM_ABSTRACT,
    ),
    Row(
        "Prop. method", 76.1, "OneLayerNetwork", source="Martínez-Rego et al. 2011",
        reconstruction=True,
        reason="Not known. We do not know the paper's features or forgetting factor, and either "
        "moves the result by many points.",
    ),
    Row(
        "AUE", 74.9, "AUE1", source="Brzezinski and Stefanowski 2011",
        reason="Not known. The version of the data alone moves it further: see Table 1.",
    ),
    Row(
        "Cont. λ-perc.", 74.1, "LambdaPerceptron", source="Pavlidis et al. 2011",
        reconstruction=True, protocol="Perhaps the 27,552 complete rows, without nswprice.",
        reason="Not known. The published figure is perhaps without nswprice.",
    ),
    Row(
        "CALDS", 72.5, "CALDS", source="Gomes et al. 2010", reconstruction=True,
        reason=_FROM_ABSTRACT,
    ),
    Row(
        "TA-SVM", 68.9, "TASVM", source="Grinblat et al. 2011", reconstruction=True,
        protocol="Probably a week ahead, with no labels of that week.",
        reason="The published figure is probably for predicting a week ahead; ours is refitted "
        "every 100 rows.",
    ),
)  # fmt: skip

# Close relatives of those rows, which the note does not list.
RELATIVES = (
    Row(
        "KNN-ECDD", 88.0, "DriftReset(KNN(k=3), ECDD)", source="Ross et al. 2012, from a summary",
        protocol="As KNN-SPRT.",
        reason="Not known. The published figure is for one false alarm in 100 rows, and ours for "
        "one in 400.",
    ),
    Row("AUE2", 77.3, "AUE2", source="The slides, in place of AUE"),
    Row("Learn++.NSE", None, "LearnNSE", source="Elwell and Polikar 2011", reconstruction=True),
)  # fmt: skip

# The learners that the slides draw, under the names in their legends.
SIMPLE = {"VFDT": "HoeffdingTree", "Naive Bayes": "NaiveBayes"}
ADAPTIVE = {"HAT": "HoeffdingAdaptiveTree", "Lev. Bagging": "LeveragingBag"}
AUGMENTED = {f"SWT {name}": f"SWT({spec})" for name, spec in ADAPTIVE.items()}
