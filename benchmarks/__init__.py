"""Side-by-side timings and simulations. None of them is a test."""
