"""The label check, the report, and scoring the benchmark's tasks."""
