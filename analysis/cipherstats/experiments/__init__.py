"""The experiments, with a module for the statistics, sentences and figures of each.

Their input is the tidy table `experiment_samples`, `energy_windows` or `app_costs`.
"""
