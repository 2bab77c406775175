"""Plasma quantities, and models of the boundaries."""
