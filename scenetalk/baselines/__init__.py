"""Models to compare with: three cheap ones, one that sees, and the two of the SIMMC 2.0 paper."""
