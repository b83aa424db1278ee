"""The columns, names and thresholds that every part of the library shares."""
