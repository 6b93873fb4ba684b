"""One exception for each status of the C interface."""


class Error(Exception):
    """The base of baton's errors. The pipeline that raised one can still be used."""


class InputError(Error, ValueError):
    """A file, effect or value is wrong."""


class UsageError(Error, ValueError):
    """The arguments make no sense, or the calls came in the wrong order."""


class UnavailableError(Error, RuntimeError):
    """This machine lacks the mode or device."""


class DriverError(Error, RuntimeError):
    """A driver failed."""
