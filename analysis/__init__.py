"""The numbers: studies, readers and statistics. Nothing here knows of pages or plots."""
