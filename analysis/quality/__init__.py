"""Whether a quality measure predicts failure."""
