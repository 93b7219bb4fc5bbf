"""What can go wrong, by who can put it right."""

import reprlib
from dataclasses import dataclass


class InputError(ValueError):
    """An argument or a value is illegal, or asks for more than a limit allows."""


class ReportError(ValueError):
    """A report is incomplete, damaged or in use, or its workers cannot write it."""


@dataclass(eq=False)
class RuleError(InputError):
    """One value breaks one rule. The caller who knows where it came from adds that with `at`."""

    column: str
    value: object
    rule: str
    row: int = 0

    def __post_init__(self) -> None:
        self.args = (self.column, self.value, self.rule)

    def __str__(self) -> str:
        return f"{self.column} = {reprlib.repr(self.value)}: {self.rule}"

    def at(self, place: str) -> InputError:
        return InputError(f"{place}, {self}")
