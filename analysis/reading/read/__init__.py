"""The third step: tables and arrays to a study, exactly as each file's keys say. Nothing here guesses."""
