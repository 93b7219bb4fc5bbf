import pytest
import typer

from carambola._cli.options import sides, whole


@pytest.mark.parametrize(
    ("text", "number"), [("12", 12), ("-3", -3), ("1E6", 10**6), ("2.5e3", 2500), (7, 7)]
)
def test_a_whole_number_may_have_an_exponent(text, number):
    assert whole(text) == number


@pytest.mark.parametrize("text", ["1.000", "1.5", "15e-1", "nan", "inf", "ten", ""])
def test_anything_else_is_refused(text):
    with pytest.raises(typer.BadParameter, match="not a whole number"):
        whole(text)


def test_too_many_digits_are_refused_by_their_limit(cli):
    assert cli("count", "9e4299").code == 0
    for size in ("1e4300", "1" * 4301, "3:1e4300"):
        result = cli("count", size)
        assert (result.code, "4,301 digits, and the limit is 4,300" in result.err) == (2, True)


def test_a_range_includes_its_end():
    assert [list(sides(text)) for text in ("5", "3:5", "3:7:2")] == [[5], [3, 4, 5], [3, 5, 7]]


@pytest.mark.parametrize("text", ["5:3", "3:5:0", "3:5:1:1", "3:"])
def test_a_malformed_range_is_refused(text):
    with pytest.raises(typer.BadParameter):
        sides(text)
