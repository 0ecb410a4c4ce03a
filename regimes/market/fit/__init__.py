"""From features to regimes: in hindsight, and as they were known at the time."""
