"""Readers of the files that people save: URL lists, redirect maps, exports and word lists."""
