"""The largest inputs that kappaplus accepts."""

MAX_FEATURES = 20_000
MAX_CLASSES = 1_000
MAX_NOMINAL_VALUES = 10_000  # for each column
MAX_SPEC_DEPTH = 8
MAX_MODELS = 20_000  # in one learner, however it nests
