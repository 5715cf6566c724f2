"""Stories about who saw what, with a question each: ToMi, corrected ToMi and Hi-ToM."""
