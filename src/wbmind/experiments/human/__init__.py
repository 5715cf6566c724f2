"""The model beside people: paradigms, fits and their report."""
