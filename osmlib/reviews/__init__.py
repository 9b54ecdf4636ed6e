"""Files to reviews: reading, the papers' corpora, schedules and the simulator."""
