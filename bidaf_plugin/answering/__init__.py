"""A question's one path: search, rank, read, combine, calibrate, abstain and cite."""
