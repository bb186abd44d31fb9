"""What each source says of each rank, as `RankState` records."""
