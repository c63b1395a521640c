"""FriendsQA's and SQuAD's files."""
