"""Logs as they are stored: in many files, with labels elsewhere, and with probabilities."""
