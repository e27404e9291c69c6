"""Failures that are the user's to fix."""


class UserError(Exception):
    """Shown as one message, with no traceback. It names the cause and any cure."""


class StoreError(UserError):
    """The store could not be reached or refused a statement. Every write is safe to try again."""
