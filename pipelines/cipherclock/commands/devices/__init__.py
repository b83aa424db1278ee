"""`cipherclock devices`."""
