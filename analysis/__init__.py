"""The numbers: studies, their reading and statistics. Nothing here knows of pages or plots."""
