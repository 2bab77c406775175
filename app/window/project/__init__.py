"""Opening projects, and getting data into them."""
