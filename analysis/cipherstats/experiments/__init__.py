"""The statistics and figures of the experiments, one module each: jni, soak, preheat,
time_of_day and energy. Their input is the tidy table `experiment_samples` or `energy_windows`.
"""
