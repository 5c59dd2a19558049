"""What `countersign demo` puts into the sandbox: people, sample papers and a tour."""
