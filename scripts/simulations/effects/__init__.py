"""The false alarms, the power and the intervals of `relctx effects`, in synthetic studies."""
