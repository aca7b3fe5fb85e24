"""Gene selection for Gaussian naive Bayes (the thesis's chapter 6)."""
