"""Changing labels and classes with the mouse and the keys."""
