"""Raw runs: the JSON Lines that the runner writes on a device, stored exactly as written."""
