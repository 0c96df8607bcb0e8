"""Exact combinatorial dimensions of a finite class, each with a witness."""
