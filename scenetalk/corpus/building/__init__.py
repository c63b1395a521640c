"""From a recipe to a corpus folder, in one run or several, on one machine or many."""
