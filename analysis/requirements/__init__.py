"""Whether an algorithm meets limits on its error rates, and how many subjects it takes to tell."""
