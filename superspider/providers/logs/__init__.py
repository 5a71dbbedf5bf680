"""Server logs: from files in many formats to sums of the bots' hits."""
