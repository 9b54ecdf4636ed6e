"""The recommended learner, which draws on unlabelled text and a lexicon to need few labels."""
