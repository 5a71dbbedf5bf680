"""Outside services and models. Only one that the user switched on is ever called."""
