"""The evidence of the checks, as one HTML file."""
