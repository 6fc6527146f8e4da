"""The peers' side of each comparison. These run in the peers' own environment, and print JSON."""
