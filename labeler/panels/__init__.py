"""What each panel shows, and its values in each column. The screen and print both use this."""
