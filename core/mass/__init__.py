"""This package finds parts' volumes, where each density comes from, and the mass of parts, links and poses."""
