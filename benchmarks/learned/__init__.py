"""The learned judge through a real server: how much it automates, and how fast it is."""
