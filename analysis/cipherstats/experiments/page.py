"""A page for a notebook that reads no tidy table."""

from pathlib import Path

from cipherstats.page import Page


class PageWithoutData(Page):
    """It can run before a study has any data, so new measurements never make it run again."""

    def __init__(self, name: str) -> None:
        self._study = Path() if Path("notebooks").is_dir() else Path("..")
        self._name = name
