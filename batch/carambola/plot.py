"""Pictures of shots, boards and reds. Each takes an optional `ax`, and returns the axes."""

from carambola._plot.board import board
from carambola._plot.maps import aspect_ratio, board_map, red_map
from carambola._plot.shots import shot, unfolded

__all__ = ["aspect_ratio", "board", "board_map", "red_map", "shot", "unfolded"]
