"""Finding the stored page that each judgement names."""
