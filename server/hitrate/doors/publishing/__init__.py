"""A report as a figure or a table for a paper. The command line and the notebook share these."""
