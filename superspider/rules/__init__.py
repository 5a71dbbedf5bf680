"""Facts to findings. Importing the package registers every rule, in the order of the tabs."""

from superspider.rules import response_codes, titles, descriptions, h1, canonicals  # noqa: F401, I001
