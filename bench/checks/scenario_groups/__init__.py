"""The groups of scenarios.py. Each function named `check_*` is one scenario."""
