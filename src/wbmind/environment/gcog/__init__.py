"""gCOG (Ito and others 2024): task trees over a grid of coloured letters."""
