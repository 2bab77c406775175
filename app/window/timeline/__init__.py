"""The panels on the time axis. Drawing one costs what its pixels cost."""
