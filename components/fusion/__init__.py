"""How a fusion is shown."""
