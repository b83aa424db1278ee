"""Other tools' output, with a module for each tool."""
