"""Model files, the networks and their inputs, and the devices that run them."""
