"""The error that bad input raises."""


class InputError(ValueError):
    """A fault in the user's input. Its message is complete, so commands show it without a traceback."""
