"""The colours of dots and cells: the caller's options, and the colour for "no carambola"."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, is_color_like, to_rgba_array

from carambola._base.errors import InputError

_FOR_NO_CARAMBOLA = "0.75", "tab:red", "tab:cyan", "magenta", "black", "lime"
_CLEARLY_APART = 0.25  # As a distance in RGB, where black to white is 1.73.

_COLOUR_OPTIONS = "c", "color", "facecolor", "facecolors", "fc", "edgecolor", "edgecolors", "ec"
_NUMBER_OPTIONS = "s", "sizes", "alpha", "linewidth", "linewidths", "lw", "array"


def no_carambola_colour(ax: Axes, scale: Colormap) -> str:
    """Grey, unless the scale or the background has a colour like it."""
    on_scale = scale(np.linspace(0, 1, 256))
    taken = np.vstack([on_scale, scale.get_under(), scale.get_over(), ax.get_facecolor()])[:, :3]

    def distance(colour: str) -> float:
        return float(np.linalg.norm(taken - to_rgba_array(colour)[:, :3], axis=1).min())

    clearly_apart = (colour for colour in _FOR_NO_CARAMBOLA if distance(colour) >= _CLEARLY_APART)
    return next(clearly_apart, None) or max(_FOR_NO_CARAMBOLA, key=distance)


def refuse_values_by_row(options: dict[str, Any]) -> None:
    """Rows are sorted, and some are merged, so such values would land on the wrong ones."""
    for name, value in options.items():
        if _is_by_row(name, value):
            raise InputError(
                f"{name} must be one value for the whole picture, since the rows are not drawn one "
                'by one; to colour by a value, put it in the table, and give column="its name"'
            )


def _is_by_row(name: str, value: Any) -> bool:
    if value is None:
        return False
    if name in _NUMBER_OPTIONS:
        is_an_images_alpha = name == "alpha" and np.ndim(value) == 2
        return np.size(value) > 1 and not is_an_images_alpha
    if name not in _COLOUR_OPTIONS:
        return name == "data"
    if isinstance(value, str):  # As `c`, a word that is no colour is meant as a column's name.
        return name == "c" and not is_color_like(value)
    if isinstance(value, pd.Series) or not is_color_like(value):
        return not hasattr(value, "__len__") or len(value) > 1
    return False


def with_options(defaults: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Matplotlib would let our `vmin` and `vmax` overrule the caller's `clim`."""
    overruling = ("vmin", "vmax") if "clim" in options else ()
    return {name: defaults[name] for name in defaults if name not in overruling} | options
