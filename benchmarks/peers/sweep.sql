-- The three-cushion carambolas up to $size: the steps of the fourth leg, less its one crossing.
WITH sides AS (
    SELECT range AS cells FROM range(3, $size + 1)
), legs AS {materialized} (
    SELECT height.cells - 1 AS a, width.cells - 1 AS b,
           least(a, b) AS narrow, greatest(a, b) AS wide,
           least(3 * narrow, greatest(2 * narrow, wide), 2 * wide) AS third_cushion,
           least(4 * narrow, greatest(3 * narrow, wide), 2 * wide) AS fourth_cushion
    FROM sides AS height, sides AS width
    WHERE wide NOT IN (narrow, 2 * narrow, 3 * narrow)
), reds AS (
    SELECT a, b, steps,
           a - abs(abs(steps - 2 * a) - a) AS x, b - abs(abs(steps - 2 * b) - b) AS y
    FROM (SELECT a, b, unnest(range(third_cushion + 1, fourth_cushion)) AS steps FROM legs)
    WHERE steps <> a + b
)
SELECT a + 1 AS n, b + 1 AS m, a * bottom AS white_x, b * far AS white_y,
       abs(x - white_x) AS red_x, abs(y - white_y) AS red_y, steps
FROM reds, (VALUES (0, 0), (0, 1), (1, 0), (1, 1)) AS corners(bottom, far)
