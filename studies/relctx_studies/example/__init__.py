"""The synthetic example: two studies shaped like those in section 8.4 of Masegosa (2009)."""
