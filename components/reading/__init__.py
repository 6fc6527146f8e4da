"""How a description of files is shown."""
