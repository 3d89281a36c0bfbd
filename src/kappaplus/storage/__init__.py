"""The format of saved models and checkpoints, and its migrations."""
