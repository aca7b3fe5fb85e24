"""The cross-validation that measures how well relevance can be predicted in one group."""
