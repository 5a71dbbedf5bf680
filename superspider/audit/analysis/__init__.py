"""Conclusions that are drawn from facts before any rule runs."""
