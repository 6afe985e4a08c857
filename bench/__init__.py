"""make bench and make demo. docs/benchmarks.md describes the method."""
