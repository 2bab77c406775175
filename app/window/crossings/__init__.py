"""Crossings in the window: their list, their marks on the timeline, and the verdicts."""
