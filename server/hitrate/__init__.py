"""hitrate joins the decisions of a model to what happened, and reads hit rates from the join."""
