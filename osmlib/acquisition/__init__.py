"""The 2019 study: feature rankers, recommenders, triggers and their loop."""
