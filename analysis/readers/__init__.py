"""Files in, study out."""
