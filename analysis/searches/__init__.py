"""One-to-many search: ranks, and errors where a probe may have no mate."""
