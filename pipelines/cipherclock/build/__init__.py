"""The build stage: pinned sources in, a checksummed payload out."""
