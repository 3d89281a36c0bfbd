"""Nearest neighbours with a self-adjusting memory."""
