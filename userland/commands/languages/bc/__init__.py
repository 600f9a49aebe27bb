"""GNU bc: each line is translated for a small stack machine and run on `decimal` numbers."""
