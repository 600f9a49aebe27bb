"""What the page and the kernel say to each other. This package imports nothing else of Pinion's.

`frames` has the wire format, `client` the calling side, and the other modules the messages, by subject.
"""
