"""Reading logged times, and the search stages that follow from them."""
