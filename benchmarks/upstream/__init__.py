"""Each native library's own benchmark, built from our pinned source by gcc against glibc.

A module's `comparisons()` builds the program once, and pairs its cases with ours.
"""
