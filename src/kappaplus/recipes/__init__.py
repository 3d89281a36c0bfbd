"""Objects defined by their parameters, and the names, specs and files that refer to them."""
