"""Labels as arrays of time intervals."""
