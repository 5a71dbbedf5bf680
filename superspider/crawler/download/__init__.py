"""Make one request: connect safely, read the body, and keep to each server's pace."""
