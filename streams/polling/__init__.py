"""Following games at any vendor that serves a whole game in each response."""
