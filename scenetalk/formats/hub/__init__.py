"""A dataset folder for the Hugging Face Hub."""
