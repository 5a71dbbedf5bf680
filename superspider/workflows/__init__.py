"""Whole jobs, as the front ends call them: crawl, resume, recheck, export, watch and more."""
