"""BlindEnsemble: the best predictor that we can build from labels alone."""
