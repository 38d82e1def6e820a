"""The exceptions of this package. Bad arguments raise the built-in ones."""


class SawtreeError(Exception):
    """The base of every exception that is particular to sawtree."""


class JobTooLarge(SawtreeError):
    """A job was refused before it started. The message has the forecast and what would fit."""


class MissingExtra(SawtreeError, ImportError):
    """An optional library is not installed. The message says which."""
