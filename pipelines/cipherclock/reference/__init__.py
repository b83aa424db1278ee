"""The output check: the answers that payloads must reproduce, from code that no adapter calls."""
