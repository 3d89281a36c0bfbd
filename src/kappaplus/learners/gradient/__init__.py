"""Streaming gradient boosting, and the regression trees that it is made of."""
