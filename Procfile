worker: python -m handlers.cli serve
