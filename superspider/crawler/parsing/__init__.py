"""Run extraction in other processes."""
