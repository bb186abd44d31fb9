"""From the merged records: whether the job moves, who waits for whom, and the facts."""
