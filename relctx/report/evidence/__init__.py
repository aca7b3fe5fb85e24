"""What a report rests on: the current results, corrected together, and the studies behind them."""
