"""Named reports, and a writer for each format."""
