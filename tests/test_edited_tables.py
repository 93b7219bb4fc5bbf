"""Edit tables as users do, and see which `simulate` refuses when it is given no cushions.

`python -m tests.test_edited_tables` prints how many.
"""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest

import carambola
from tests import oracle

COLUMNS = [*oracle.SHOT, "steps"]
SIZES = 12, 20, 30


def changed(column, change, share):
    """In about this share of the rows. A white on the far side stays there."""

    def edit(table, random):
        chosen = random.random(len(table)) < share
        new = table.assign(**{column: table[column].mask(chosen, change(table[column], random))})
        return new.assign(white_x=(new.n - 1) * (new.white_x > 0)).assign(
            white_y=(new.m - 1) * (new.white_y > 0)
        )

    return edit


CHANGES = {
    "+ 1": lambda values, random: values + 1,
    "- 2": lambda values, random: values - 2,
    "doubled": lambda values, random: 2 * values,
    "clipped": lambda values, random: values.clip(upper=values.max() - 2),
    "shuffled": lambda values, random: random.permutation(values),
}
SELECTIONS = {
    "none": lambda table, random: table,
    "sample": lambda table, random: table.sample(50, random_state=random),
    "one corner": lambda table, random: table.query("white_x == 0 and white_y == 0"),
    "wide boards": lambda table, random: table.query("m > n"),
    "fewest steps": lambda table, random: table.nsmallest(10, "steps"),
    "most steps": lambda table, random: table.nlargest(10, "steps"),
}
EDITS = SELECTIONS | {
    f"{column} {name}, in {share:.0%}": changed(column, CHANGES[name], share)
    for column, name, share in product(["n", "m", "red_x", "steps"], CHANGES, [0.05, 0.3, 1])
}
EDITS["reds swapped"] = lambda table, random: table.assign(red_x=table.red_y, red_y=table.red_x)
EDITS["white moved"] = lambda table, random: table.assign(white_x=0)


@cache
def originals(cushions, size):
    aimed = carambola.sample_shots(2000, size, cushions=cushions)
    anywhere = carambola.sample_shots(2000, size, aimed=False)
    results = [carambola.simulate(shots, cushions=cushions) for shots in (aimed, anywhere)]
    return [
        table[COLUMNS] for table in (carambola.find_carambolas(size, cushions=cushions), *results)
    ]


def edited_tables(cushions, sizes=SIZES, edits=EDITS):
    """Without `attrs`, and without the rows that an edit made illegal."""
    random = np.random.default_rng(cushions)
    for size, edit in product(sizes, edits.values()):
        for original in originals(cushions, size):
            table = edit(original, random)
            is_legal = table.red_x.between(1, table.n - 2) & table.red_y.between(1, table.m - 2)
            yield pd.DataFrame(table[is_legal].to_numpy(), columns=COLUMNS)


def is_refused(table, **attrs):
    table.attrs = attrs
    try:
        carambola.simulate(table)
    except carambola.InputError as error:
        assert "cushions=3" in str(error)
        return True
    return False


def kind_of_row(n, m, white_x, white_y, red_x, red_y, stored):
    outcome, _, steps, _, _ = oracle.leg_by_leg((n, m, white_x, white_y, red_x, red_y))
    if stored == steps:
        return outcome
    if outcome == "cushion_limit" and stored > steps:
        x, y = oracle.cell_at(n, m, stored)
        if (abs(x - white_x), abs(y - white_y)) == (red_x, red_y):
            return "late hit"
        if x in (0, n - 1) or y in (0, m - 1):
            return "wall"
    if 0 < stored < steps and (stored % (n - 1) == 0 or stored % (m - 1) == 0):
        return "wall"
    return "unexplained"


@pytest.mark.slow
@pytest.mark.parametrize("cushions", [2, 3, 5])
def test_the_refusals_are_those_of_the_two_rules(cushions):
    for table in edited_tables(cushions, sizes=[12]):
        table = table.query("steps >= 0").drop_duplicates()[::3]
        kinds = [kind_of_row(*row) for row in table.to_numpy().tolist()]
        of_more = kinds.count("late hit") > kinds.count("unexplained")
        of_fewer = set(kinds) - {"carambola"} == {"early_hit"}
        assert is_refused(table, cushions=3) == of_more
        assert is_refused(table) == (of_more or of_fewer)


@pytest.mark.slow
def test_hardly_any_edited_table_of_three_is_refused():
    assert np.mean([is_refused(table, cushions=3) for table in edited_tables(3)]) < 0.01


def test_every_whole_table_of_five_is_refused():
    assert all(map(is_refused, edited_tables(5, edits={"none": EDITS["none"]})))


if __name__ == "__main__":
    for cushions, attrs in ((3, {"cushions": 3}), (3, {}), (2, {}), (5, {})):
        refusals = [is_refused(table, **attrs) for table in edited_tables(cushions)]
        print(f"{cushions} cushions, attrs {attrs}: {sum(refusals)} of {len(refusals)} refused")
