"""Reading a stored crawl: queries, comparisons, the plan, the knowledge graph and exports."""
