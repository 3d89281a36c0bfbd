"""Does a detector find drift, or only follow runs? `experiment` runs the tests."""
