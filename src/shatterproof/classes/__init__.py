"""Finite classes, next-token generators, named constructions and the built-in tasks."""
