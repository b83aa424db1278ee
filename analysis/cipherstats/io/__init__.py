"""Reading and writing cipherclock's files."""
