"""One device: starting a job on it, and collecting what it wrote."""
