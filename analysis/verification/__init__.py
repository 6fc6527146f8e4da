"""One-to-one comparison: thresholds and error rates."""
