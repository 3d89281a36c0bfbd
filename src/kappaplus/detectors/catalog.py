"""Every detector by name, with its module, which is imported only when the name is used."""

DETECTOR_MODULES = {
    "LongRunDetector": "detectors.long_run",
    "ADWIN": "detectors.adwin",
    "DDM": "detectors.ddm",
    "EDDM": "detectors.eddm",
    "PageHinkley": "detectors.page_hinkley",
    "CUSUM": "detectors.cusum",
    "HDDMA": "detectors.hddm",
    "HDDMW": "detectors.hddm",
    "STEPD": "detectors.stepd",
    "RDDM": "detectors.rddm",
    "SEED": "detectors.seed",
    "FHDDM": "detectors.fhddm",
    "KSWIN": "detectors.kswin",
    "ECDD": "detectors.ecdd",
    "SPRT": "detectors.sprt",
    "RandomAlarm": "detectors.blind",
    "PeriodicAlarm": "detectors.blind",
}
