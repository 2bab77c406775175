"""What joins a model to a project. The window, the commands and Python all call these."""
