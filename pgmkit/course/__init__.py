"""What belongs to one lesson alone: its exercises and its own widgets."""
