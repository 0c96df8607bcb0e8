"""Users' files in, saved models in and out."""
