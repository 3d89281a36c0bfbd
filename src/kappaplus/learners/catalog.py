"""Every learner by kind and name, with its module, which is imported only when the name is used."""

LEARNER_KINDS = {
    "Blind baselines": {
        "NoChange": "learners.baselines",
        "MajorityClass": "learners.baselines",
        "LabelTransition": "learners.baselines",
        "SeasonalNaive": "learners.seasonal",
        "BlindEnsemble": "learners.blind.ensemble",
    },
    "Single learners": {
        "NaiveBayes": "learners.naive_bayes",
        "Perceptron": "learners.perceptron",
        "KNN": "learners.knn",
        "SAMKNN": "learners.sam.learner",
        "HoeffdingTree": "learners.trees.hoeffding",
        "HoeffdingAdaptiveTree": "learners.trees.adaptive",
        "AdaHoeffdingOptionTree": "learners.trees.option",
        "EFDT": "learners.trees.efdt",
    },
    "Ensembles": {
        "OzaBag": "learners.ensembles.bagging",
        "OzaBagADWIN": "learners.ensembles.bagging",
        "OzaBagASHT": "learners.ensembles.bagging",
        "LeveragingBag": "learners.ensembles.bagging",
        "OOB": "learners.ensembles.imbalance",
        "UOB": "learners.ensembles.imbalance",
        "OnlineSmoothBoost": "learners.ensembles.smooth_boost",
        "SGBT": "learners.gradient.sgbt",
        "AWE": "learners.ensembles.accuracy_weighted",
        "AUE1": "learners.ensembles.accuracy_weighted",
        "AUE2": "learners.ensembles.accuracy_weighted",
        "DWM": "learners.ensembles.weighted_majority",
        "AdaptiveRandomForest": "learners.ensembles.forest",
        "StreamingRandomPatches": "learners.ensembles.forest",
        "AMF": "learners.ensembles.mondrian_forest",
    },
    "Wrappers": {
        "SWT": "learners.swt",
        "DriftReset": "learners.drift_reset",
        "TemporalCorrection": "learners.temporal_correction",
    },
    "Our own": {"TemporalEnsemble": "learners.temporal.ensemble"},
    "From the literature": {
        "LearnNSE": "learners.literature.learn_nse",
        "LearnCDS": "learners.literature.learn_nse",
        "FISH3": "learners.literature.fish",
        "LocalDetection": "learners.literature.local_detection",
        "ADWINNaiveBayes": "learners.literature.adwin_bayes",
        "OneLayerNetwork": "learners.literature.one_layer",
        "LambdaPerceptron": "learners.literature.lambda_perceptron",
        "CALDS": "learners.literature.calds",
        "TASVM": "learners.literature.tasvm",
        "GRI": "learners.literature.gri",
        "EAE": "learners.literature.eae",
    },
}

# These need a model of the user's, so they cannot be run by their name alone.
BATCH_WRAPPERS = {"Retrain": "learners.retrain.learner"}
