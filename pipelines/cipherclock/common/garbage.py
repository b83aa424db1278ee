"""How often Python looks for garbage, in the command and in a notebook's kernel."""

# At Python's own 700, looking takes a tenth of the time of loading libraries and drawing figures.
OBJECTS_PER_COLLECTION = 20_000
