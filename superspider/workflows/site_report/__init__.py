"""What a site shows machines: its analysis, and its report for AI agents."""
