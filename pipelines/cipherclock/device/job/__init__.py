"""A job: what the runner and the payloads on a device are told."""
