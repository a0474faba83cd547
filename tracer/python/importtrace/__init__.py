"""An import tracer and profiler for CPython."""
