"""The punt paper's studies. Each gives tables, and keeps to the punts that it calls returnable."""
