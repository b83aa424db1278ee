"""The pipeline behind the `cipherclock` command. Its Python API is `cipherstats`."""

__all__: list[str] = []
