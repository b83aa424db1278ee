"""From batches to the time of a launch, and from launches to the time of a case."""
