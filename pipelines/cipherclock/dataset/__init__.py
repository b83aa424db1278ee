"""The dataset: one zip that can be cited, and whose every derived file can be checked."""
