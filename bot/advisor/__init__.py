"""Advice from Groq, and the guards on what it says."""
