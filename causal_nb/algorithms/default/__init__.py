"""The default method, `discover`, which joins the other families."""
