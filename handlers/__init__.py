"""Every way in, and the only place where the parts meet."""
