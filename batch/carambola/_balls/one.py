"""One free ball, in Python integers. The table owns all the geometry."""

from dataclasses import dataclass
from typing import Protocol

from carambola._base.errors import InputError, brief
from carambola._base.rules import bounded, whole_number
from carambola_kernels.constants import MAX_SIDE


class Shape(Protocol):
    """What a `Ball` needs of its table."""

    def contains_point(self, x: int, y: int, /) -> bool: ...

    def reflect(self, ball: "Ball", /) -> None: ...


@dataclass
class Table:
    """A frictionless rectangle for a `Ball`, from (0, 0) to (`width`, `height`), walls included.

    Parameters
    ----------
    width, height : int
        From 1 to 10^9.

    Examples
    --------
    >>> carambola.Table(100, 50).contains_point(100, 0)
    True
    """

    width: int
    height: int

    def __post_init__(self) -> None:
        self.width = bounded("width", self.width, 1, MAX_SIDE)
        self.height = bounded("height", self.height, 1, MAX_SIDE)

    def contains_point(self, x: int, y: int) -> bool:
        """Whether the point is inside, or on a wall."""
        return 0 <= x <= self.width and 0 <= y <= self.height

    def reflect(self, ball: "Ball") -> None:
        """Bring back a ball that has run through the walls, however far."""
        ball.x, ball.vx = _bounce(ball.x, ball.vx, self.width)
        ball.y, ball.vy = _bounce(ball.y, ball.vy, self.height)


def _bounce(position: int, velocity: int, side: int) -> tuple[int, int]:
    """Fold one axis. A wall that is only reached, not passed, is no bounce."""
    if position < 0:
        position, velocity = -position, -velocity
    bounces = max(position - 1, 0) // side
    rest = position - bounces * side
    if bounces % 2:
        return side - rest, -velocity
    return rest, velocity


@dataclass
class Ball:
    """A free ball: a point with an integer position and velocity, which may be of any size.

    A ball exactly on a wall has not bounced yet, and corners reflect.

    Parameters
    ----------
    x, y : int
        Its position, on the table.
    vx, vy : int
        Its velocity.
    table : Table
        Or any object with `contains_point(x, y)` and `reflect(ball)`.

    Examples
    --------
    >>> ball = carambola.Ball(10, 20, 25, 5, carambola.Table(100, 50))
    >>> ball.move(10**18 + 7)
    >>> ball.x, ball.y, ball.vx, ball.vy
    (15, 45, -25, -5)
    """

    x: int
    y: int
    vx: int
    vy: int
    table: Shape

    def __post_init__(self) -> None:
        self.x, self.y = whole_number("x", self.x), whole_number("y", self.y)
        self._require_on_table(self.x, self.y)
        self.set_speed(self.vx, self.vy)

    def set_location(self, x: int, y: int) -> None:
        """Put the ball on another point of its table."""
        x, y = whole_number("x", x), whole_number("y", y)
        # Off the table the ball is mid-move, and `reflect` may bring it back in stages.
        if self.table.contains_point(self.x, self.y):
            self._require_on_table(x, y)
        self.x, self.y = x, y

    def set_speed(self, vx: int, vy: int) -> None:
        """Give the ball another velocity."""
        self.vx, self.vy = whole_number("vx", vx), whole_number("vy", vy)

    def move(self, dt: int) -> None:
        """Move for a time `dt`, which may be negative."""
        dt = whole_number("dt", dt)
        before = self.x, self.y, self.vx, self.vy
        self.x, self.y = self.x + self.vx * dt, self.y + self.vy * dt
        try:
            if not self.table.contains_point(self.x, self.y):
                self.table.reflect(self)
            self._require_on_table(self.x, self.y)
        except BaseException:
            self.x, self.y, self.vx, self.vy = before
            raise

    def _require_on_table(self, x: int, y: int) -> None:
        if not self.table.contains_point(x, y):
            place = f"x = {brief(x)}, y = {brief(y)}"
            raise InputError(f"a ball at {place} is outside its table, {self.table!r}")
