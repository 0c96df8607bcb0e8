"""Sample compression: keep a few groups, and rebuild from them a model that fits the rest."""
