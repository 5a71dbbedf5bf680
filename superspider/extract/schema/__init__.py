"""Structured data: read in three syntaxes, and checked in two independent passes."""
