"""How a first look at the data is shown."""
