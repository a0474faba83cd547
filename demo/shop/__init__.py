"""The back office of a small tea shop."""
