"""The hackathon: a brain in a body, through three phases, to a score."""
