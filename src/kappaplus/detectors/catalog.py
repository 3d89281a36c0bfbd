"""Every detector by name, with its module, which is imported only when the name is used."""

DETECTOR_MODULES = {
    "ADWIN": "detectors.adwin",
    "DDM": "detectors.ddm",
    "EDDM": "detectors.eddm",
    "PageHinkley": "detectors.page_hinkley",
    "ECDD": "detectors.ecdd",
    "SPRT": "detectors.sprt",
    "RandomAlarm": "detectors.blind",
    "PeriodicAlarm": "detectors.blind",
}
