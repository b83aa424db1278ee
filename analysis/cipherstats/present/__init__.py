"""Results as sentences and as tables for people."""
