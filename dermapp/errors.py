"""The errors whose message is written for the user."""


class DermappError(Exception):
    """A problem that the user can fix. Its message is one sentence that names the cause."""


class UnreadableImage(DermappError):
    """The input could not be decoded as an image."""


class RefusedImage(DermappError):
    """The input is an image, but not one that the models can judge."""
