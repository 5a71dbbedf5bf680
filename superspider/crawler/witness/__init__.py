"""Tell a site's own faults from our being shut out of it, by asking for a page that just worked."""
