"""Models to compare with: three cheap ones, and the two of the SIMMC 2.0 paper."""
