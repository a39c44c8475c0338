"""Finding the header, the columns and the meaning of the labels."""
