"""What changed between two crawls, and what a change would do to one."""
