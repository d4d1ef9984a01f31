"""The learned judge: what it knows of each category, how it is taught, and its learning curve."""
