"""Learners: anything with scikit-learn's `fit` and `predict`."""
