"""Work on whole trees of files: walking, copying, moving and removing them."""
