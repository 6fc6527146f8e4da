"""Several algorithms' scores made into one."""
