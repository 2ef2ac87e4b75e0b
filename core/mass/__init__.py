"""What parts weigh: their volumes, where each density comes from, and the sums over parts, links and poses."""
