"""The failure that is the user's to fix."""


class UserError(Exception):
    """Shown as one message, with no traceback. It names the cause and, if there is one, the cure."""
