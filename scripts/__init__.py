"""The tools behind make test, demo and bench. They need only Python's standard library."""
