"""What stands where in one scene."""
