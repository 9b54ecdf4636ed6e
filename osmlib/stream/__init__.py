"""Reviews to weeks of n-gram counts: normalising, encoding and storage."""
