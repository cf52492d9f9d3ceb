"""Files, taken apart for translation and put back together."""
