"""Files that live outside the kernel: in a folder on the disk, or on a server."""
