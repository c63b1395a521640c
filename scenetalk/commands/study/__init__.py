"""What the `plan`, `serve` and `status` commands of `paraphrase` and of `qa` have in common."""
