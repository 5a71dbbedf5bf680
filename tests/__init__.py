"""A package, since spylls installs one of this name that would otherwise be imported."""
