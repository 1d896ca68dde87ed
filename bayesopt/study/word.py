"""Enumerations that users can treat as plain strings."""

from enum import StrEnum


class Word(StrEnum):
    def __repr__(self) -> str:
        return repr(self.value)
