"""`cipherclock gate`."""
