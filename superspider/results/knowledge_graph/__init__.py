"""A site as a graph of pages, sections and entities, and the passages that fit a question."""
