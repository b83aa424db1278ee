"""From a benchmark's name to the case that it measured."""
