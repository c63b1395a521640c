"""What can be seen in a view, and told apart."""
