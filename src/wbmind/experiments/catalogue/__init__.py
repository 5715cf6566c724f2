"""`wbmind modules`: what can go in each slot, and how a brain is wired."""
