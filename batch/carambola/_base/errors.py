"""What can go wrong, by who can put it right."""

import reprlib


class InputError(ValueError):
    """An argument or a value is illegal, or asks for more than a limit allows.

    Examples
    --------
    >>> carambola.trace(7, 10, white=(0, 0), red=(6, 2))
    Traceback (most recent call last):
    ...
    carambola...InputError: red_x = 6: the red must be on an interior cell, off the walls...
    """

    # Where one value is at fault, so that a caller can say where it came from.
    column: str | None = None
    row = 0


class ReportError(ValueError):
    """A report is incomplete, damaged, replaced or in use, or its workers cannot write it.

    The message says how to go on.

    Examples
    --------
    >>> report = carambola.sweep("size-10", 10)
    >>> (report.path / "boards/part-000000.parquet").unlink()
    >>> carambola.open_report("size-10")
    Traceback (most recent call last):
    ...
    carambola...ReportError: size-10 is incomplete: boards/part-000000.parquet is missing...
    """


def brief(value: object) -> str:
    """A user's value, short enough for a message."""
    try:
        return reprlib.repr(value)
    except ValueError:  # An int refuses to print thousands of digits.
        return "<too many digits to print>"


def broken_rule(column: str, value: object, rule: str, row: int = 0) -> InputError:
    error = InputError(f"{column} = {brief(value)}: {rule}")
    error.column, error.row = column, row
    return error
