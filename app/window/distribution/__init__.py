"""The sample under the cursor: its distribution in 3D, and its numbers."""
