"""Fitting and measuring the second stage of `auto`."""
