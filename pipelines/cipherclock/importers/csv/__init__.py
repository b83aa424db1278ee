"""Tables of samples or of printed figures."""
