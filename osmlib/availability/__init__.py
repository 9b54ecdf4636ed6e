"""The 2018 study: query strategies, oracles and their loop."""
