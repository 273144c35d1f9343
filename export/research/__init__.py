"""Training recipes and experiments. Nothing here is needed to teach or to recognise."""
