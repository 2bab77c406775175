"""Dialogs, forms, tables and colours that know nothing of a project."""
