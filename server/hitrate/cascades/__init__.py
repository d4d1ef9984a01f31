"""What cascades save, and how far shadows have got."""
