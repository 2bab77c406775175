"""Reviewing in the window: proposals, pages, spots, teaching, notes and the audit."""
