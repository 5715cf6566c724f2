"""`modules check`: runs a class in its slot, and says what to mend."""
