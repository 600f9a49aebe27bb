"""The failures that the page expects, as opposed to its own bugs."""


class UserError(Exception):
    """A failure whose message is written for the user."""
