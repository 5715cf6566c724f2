"""Program synthesis with a language model. No brain area is claimed for it."""
