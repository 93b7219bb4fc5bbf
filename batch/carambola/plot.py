"""Pictures of shots, boards, reds and speeds. Each takes an optional `ax`, and returns it."""

from carambola._plot.board import board
from carambola._plot.maps import board_map, red_map
from carambola._plot.paths import shot, unfolded
from carambola._plot.ratios import aspect_ratio
from carambola._plot.speeds import ranking

__all__ = ["aspect_ratio", "board", "board_map", "ranking", "red_map", "shot", "unfolded"]
