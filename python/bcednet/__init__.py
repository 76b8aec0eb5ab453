"""Reads text in photographs and scans with binary neural networks.

>>> import bcednet
>>> print(bcednet.read("shop.jpg").text)

An `Engine` chooses the device and the models, reads batches, and also reads Braille and mail.
"""

from ._native import VERSION as __version__
from .engine import Engine, read
from .errors import DeviceError, Error, FileError, InputError, MissingFileError, ModelError, PictureError
from .pictures import Picture
from .results import Braille, Cell, Line, Mail, Quad, Reading, Segmentation, Word

__all__ = [
    "Braille",
    "Cell",
    "DeviceError",
    "Engine",
    "Error",
    "FileError",
    "InputError",
    "Line",
    "Mail",
    "MissingFileError",
    "ModelError",
    "Picture",
    "PictureError",
    "Quad",
    "Reading",
    "Segmentation",
    "Word",
    "__version__",
    "read",
]
