"""Files from accounting tools turned into records, and approved bills turned into files for them. No I/O."""
