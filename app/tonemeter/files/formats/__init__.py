"""One reader for each kind of file. `files/reader.py` chooses among them."""
