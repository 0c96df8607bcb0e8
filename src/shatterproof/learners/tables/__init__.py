"""Classifiers for tables as they come: numbers, categories and missing values."""
