"""Pictures of shots and reports. Each function takes an optional `ax`, and returns the axes."""

from carambola._plot.maps import aspect_ratio, board_map
from carambola._plot.shots import shot, unfolded

__all__ = ["aspect_ratio", "board_map", "shot", "unfolded"]
