"""From files and DataFrames to a study: `formats` opens them, `detect` decides how to read them, and `read` obeys."""
