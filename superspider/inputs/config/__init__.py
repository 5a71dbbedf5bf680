"""Settings: declared once, and read from options, `-a` arguments and files."""
