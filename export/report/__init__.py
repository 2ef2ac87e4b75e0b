"""A report holds the evidence of the checks in one HTML file."""
