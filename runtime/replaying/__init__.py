"""Repeating directives natively, from tapes of what they did before."""
