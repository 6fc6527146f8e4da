"""Error rates by group, at one shared threshold."""
