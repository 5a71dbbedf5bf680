"""What the user gives: settings and files."""
