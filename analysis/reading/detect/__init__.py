"""The second step: every decision on how the files are read. Each is known, assumed or asked, and becomes a key."""
