"""The files of SIMMC 2.0 and 2.1, read and written."""
