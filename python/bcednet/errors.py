"""What bcednet raises."""


class Error(Exception):
    """The base of bcednet's exceptions."""


class FileError(Error, OSError):
    """A file cannot be read."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class PictureError(Error, ValueError):
    """A picture is damaged, locked, too large or of an unknown format."""


class ModelError(Error, ValueError):
    """A model is damaged, or is for another job."""


class InputError(Error, ValueError):
    """An argument does not suit the call."""


class DeviceError(Error, RuntimeError):
    """No device matches the choice, or it failed, or a fork left it unusable."""
