"""The pages of the report, which work from a folder with no network or server."""
