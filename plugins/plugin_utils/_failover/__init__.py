"""Several controllers: which one a run works through, and the proof that they share their state."""
