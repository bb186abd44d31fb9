"""Fit the weights on the corpus, and measure the predictions."""
