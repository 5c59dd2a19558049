"""From the bytes of a file to a Document, with what is unsure marked. `reader.Reader` is the way in."""
