"""The experiments: what a suite may ask for, the steps that do it, and their tidy tables."""
