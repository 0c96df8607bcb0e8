"""Certificates: the shuffled sample, the rungs and their shares of delta, and replaying it all."""
