"""tar: pack files into archives and unpack them."""
