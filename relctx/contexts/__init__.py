"""The protocol that measures how well relevance can be predicted in one group."""
