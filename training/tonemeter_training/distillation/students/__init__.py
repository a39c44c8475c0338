"""The networks that are served, in the form that they are trained in."""
