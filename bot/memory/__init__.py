"""Experience, kept in Hindsight: the banks, and a server of our own for those who bring none."""
