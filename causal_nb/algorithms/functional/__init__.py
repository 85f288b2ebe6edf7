"""Methods that point arrows from the form of each equation: its curves and its noise."""
