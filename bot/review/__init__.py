"""Checks, vendor norms, rules and the decision. Pure functions of a dossier."""
