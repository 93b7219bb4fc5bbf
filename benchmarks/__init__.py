"""Benchmarks. docs/performance.md gives the method, and how to add a kernel."""
