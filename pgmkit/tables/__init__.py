"""Reading tables, and the validation that every method shares."""
