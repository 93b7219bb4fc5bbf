import random
import re
from textwrap import indent

import pytest

from carambola._shots.compare import compare_with
from carambola._shots.solve import answers
from tests import commands
from tests.shots.test_solve import ANSWER, CASE


@pytest.fixture
def compare(cli, tmp_path):
    def run(output, *options, cases=CASE * 3):
        for name, data in (("cases", cases), ("output", output)):
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return cli("solve", tmp_path / "cases", "--compare", tmp_path / "output", *options)

    return run


def got(result):
    return re.search(r"^Got:\n(.*)\nLine \d", result.out, re.M | re.S)[1]


@pytest.mark.parametrize("output", [ANSWER * 3, "\ufeff" + ANSWER.replace("\n", "\r\n") * 3])
def test_the_right_output_passes(compare, output):
    assert compare(output) == (0, "The output is right on 3 cases.\n", "")


@pytest.mark.parametrize(
    ("rest", "verdict"),
    [
        (ANSWER.replace("no", "si") + ANSWER, "Case 2 differs."),
        (ANSWER.replace("=......\n", "") + ANSWER, "Case 2 differs."),
        (ANSWER.replace("=......", "=......\n.......") + ANSWER, "Case 2 differs."),
        (ANSWER.replace("=......", "=.......") + ANSWER, "Case 2 differs."),
        (ANSWER.replace(": ", " : ") + ANSWER, "Case 2 differs only in whitespace."),
        (ANSWER[:-1] + ANSWER, "Case 2 differs only in whitespace."),
        (ANSWER.replace("\n", "\n\n") + ANSWER, "Case 2 differs only in whitespace."),
        (ANSWER + ANSWER[:-1], "Case 3 differs only in whitespace."),
        (ANSWER + ANSWER[:-2], "Case 3 differs only in whitespace."),
        (ANSWER, "Case 3 has no output."),
        (ANSWER * 2 + "\n", "extra whitespace"),
        (ANSWER * 2 + "\n" + ANSWER, "extra output"),
    ],
    ids=range(12),
)
def test_the_first_difference_is_named(compare, rest, verdict):
    result = compare(ANSWER + rest)
    assert result.code == 1
    assert verdict in result.out.splitlines()[0]


def test_a_difference_shows_the_input_and_both_answers_as_plain_text(compare):
    shown = compare(ANSWER.replace("no", "\x1b[2J")).out
    assert "Input:\n  4 7\n  3 0 1 4\nExpected:\n  (0,3): no\n  ...=...\n" in shown
    assert "Got:\n  (0,3): \\x1b[2J\n  ...=...\n" in shown


@pytest.mark.parametrize(
    "wrong",
    [
        ANSWER.replace("(0,3)", "(0,3)(3,6)(2,5)"),
        ANSWER.replace("(0,3)", ""),
        ANSWER.replace("=......\n", ""),
        ANSWER.replace("=......\n", "").replace("no", "sí"),
        ANSWER.replace("=......\n", "=......\n" * 3),
        ANSWER.replace("=......", ":......"),
        ANSWER.replace(":", ""),
        ANSWER.replace("\n", "\n\n"),
        ANSWER[:-1],
        "debug: 4 7\n\n" + ANSWER,
    ],
)
def test_got_is_all_of_their_answer_and_none_of_the_next(compare, wrong):
    assert got(compare(wrong * 3)) == indent(wrong.rstrip(), "  ")


def test_the_last_line_is_a_command_that_shows_the_case(compare, cli):
    command = compare("", "--cushions", 1).out.splitlines()[-1].removeprefix("See it with: ")
    assert command == "carambola show 4 7 3 0 1 4 --cushions 1"
    assert cli(*command.split()[1:]).out.startswith("carambola after 1 cushion")
    assert compare("", cases="3 81 0 0 1 1").out.endswith("show 3 81 0 0 1 1 -o shot.png\n")


@pytest.mark.parametrize(
    ("byte", "shown"),
    [(b"\xcc", r"\xcc"), (b"\0", r"\x00"), (b"\x0c", r"\x0c"), (b"\xff", r"\xff")],
)
def test_a_stray_byte_is_shown_where_it_is(compare, byte, shown):
    result = compare(ANSWER.encode().replace(b"...=", byte + b"..=") * 3)
    assert result.code == 1
    assert got(result).splitlines()[1] == f"  {shown}..=..."
    assert rf"Line 2 of its answer should be '...=...\n', not '{shown}..=...\n'." in result.out


def test_a_fault_far_along_a_line_is_quoted(compare):
    rows = ["=" + "." * 102, ".B" + "." * 101, "." * 100 + "#.."]
    result = compare("\n".join([": no", *rows, "\n"]), cases="3 103 0 0 1 1")
    assert r"Line 4 of its answer, from character 101, should be '...\n', not '#..\n'" in result.out


def test_an_output_that_stops_early_is_said_to_end(compare):
    assert r"Line 6 of its answer should be '\n', but the output ends." in compare(ANSWER[:-1]).out


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_the_output_may_have_an_encoding_of_its_own(compare, encoding):
    output = ("\ufeff" + ANSWER * 3).encode(encoding)
    refused = compare(output)
    assert (refused.code, "add --compare-encoding utf-16" in refused.err) == (2, True)
    assert compare(output, "--compare-encoding", "utf-16").code == 0
    assert compare(output, "--encoding", "utf-16", cases=(CASE * 3).encode("utf-16")).code == 0


def test_a_wrong_encoding_is_blamed_on_its_own_option(compare):
    assert "with --compare-encoding," in compare(ANSWER, "--compare-encoding", "utf-16").err
    assert "--compare-encoding x is not" in compare(ANSWER, "--compare-encoding", "x").err
    options = "--encoding", "utf-16", "--compare-encoding", "utf-8"
    assert "with --encoding," in compare(ANSWER, *options).err


@pytest.mark.parametrize("repeated", ["(1,2)", "(1,2)\n", ": ", " ", "\n"])
def test_the_output_of_an_endless_loop_gets_a_short_verdict(compare, repeated):
    """A search that is quadratic in these megabytes would run into the tests' timeout."""
    result = compare(repeated * 2 * 10**6)
    assert (result.code, len(result.out) < 1000) == (1, True)
    assert got(result).endswith("[and more]")


def test_the_rows_are_shown_after_a_first_line_that_is_cut(compare):
    shown = got(compare("(1,2)" * 20_000 + ANSWER)).split("\n")
    assert shown[0].endswith(" [and more]")
    assert [row.strip() for row in shown[1:]] == ANSWER.split()[2:]


def damaged(data, chance):
    """`data` with a stretch of it replaced: by nothing, noise, or the format's own characters."""
    start = chance.randrange(len(data) + 1)
    stop = start + chance.choice([0, 0, 1, 1, 5, 40, len(data)])
    alphabet = chance.choice([range(256), b" \t\r\n", b"(),:.=Bb01sino\n"])
    noise = bytes(chance.choices(alphabet, k=chance.choice([0, 1, 1, 2, 30])))
    return data[:start] + noise * chance.choice([1, 1, 1, 50]) + data[stop:]


def test_damaged_output_is_blamed_on_the_first_damaged_case_and_line(cli, tmp_path):
    cases, output = tmp_path / "cases", tmp_path / "output"
    cases.write_text(cli("cases", 5, "--max-size", 7).out)
    solved = list(answers(cases, "utf-8", 3))
    right_lines = [
        (number, row, line.encode())
        for number, (_, answer) in enumerate(solved, 1)
        for row, line in enumerate(answer.splitlines(keepends=True), 1)
    ]
    right = b"".join(line for _, _, line in right_lines)
    chance = random.Random(0)
    for _ in range(1500):
        output.write_bytes(data := damaged(right, chance))
        same, verdict = compare_with(output, "utf-8", solved, 3)
        data = re.sub(b"\r\n?", b"\n", data)
        assert same == (data == right)
        assert verdict.replace("\n", "").isprintable()
        if data.split() == right.split() and not same:
            assert "whitespace" in verdict.splitlines()[0]
        lines = iter(data.splitlines(keepends=True))
        wrong = [(number, row) for number, row, line in right_lines if line != next(lines, b"")]
        if wrong:
            number, row = wrong[0]
            assert verdict.startswith(f"Case {number} ")
            assert f"\nLine {row} of its answer should be" in verdict
        elif not same:
            assert verdict.startswith("The answers to 5 cases are right, but extra")


@pytest.mark.parametrize("output", ["", ANSWER])
def test_no_cases_are_no_proof(compare, output):
    result = compare(output, cases="")
    assert (result.code, result.out) == (2, "")
    assert "holds no cases" in result.err


def test_a_wrong_output_gives_exit_1_even_if_nobody_reads_why(tmp_path):
    cases, mine = tmp_path / "cases.inp", tmp_path / "mine.out"
    cases.write_text("3 9 0 0 1 7")
    mine.write_text("wrong")
    assert commands.exit_code_unread("solve", cases, "--compare", mine) == 1
