"""Running a history of events through the real decision path, in scratch storage."""
