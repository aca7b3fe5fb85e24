"""From a column of grades to votes: each text's meaning, the scale, and what is relevant."""
