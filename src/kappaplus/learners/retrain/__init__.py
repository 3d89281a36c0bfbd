"""Batch models on a stream: refitted on the labels revealed so far."""
