"""Results for people: terminal text, plots and reports."""
