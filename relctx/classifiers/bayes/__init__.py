"""Naive Bayes, and the classifiers that relax its assumption of independence."""
