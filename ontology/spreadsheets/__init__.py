"""Tables and numbers, as people and their spreadsheets save them."""
