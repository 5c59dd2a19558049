"""Counter-offers, true cost and the facts of a vendor's brief. Pure functions only."""
