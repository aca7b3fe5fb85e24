"""The private numerical core that the classifiers, the selectors and the analyses share."""
