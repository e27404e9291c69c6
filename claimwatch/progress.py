"""How long work says how far it has come."""

from collections.abc import Callable
from contextlib import AbstractContextManager

OnStep = Callable[[int, int], None]  # done, total
Progress = Callable[[str], AbstractContextManager[OnStep]]  # starts a named stage
