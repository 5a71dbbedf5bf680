"""robots.txt by RFC 9309, as Google reads it."""
