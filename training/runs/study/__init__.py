"""The analyses of the run paper. Each gives tables, and the plots are drawn from those alone."""
