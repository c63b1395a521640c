"""An assistant plays live against the simulated shopper."""
