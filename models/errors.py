"""The base of every error that is the user's to mend, as opposed to a fault in Gainline."""


class UserError(Exception):
    """Shown as one line that names the cause, with no traceback."""
