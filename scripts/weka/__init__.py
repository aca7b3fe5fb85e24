"""The Java programs that run Weka for the benchmarks, and the code that starts them."""
