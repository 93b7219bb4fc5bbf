import hashlib

import pytest

import carambola
from tests import commands, oracle

CASE = "4 7 3 0 1 4\n"
ANSWER = "(0,3): no\n...=...\n..=.B..\n.=.....\n=......\n\n"


def lines(shots):
    return "".join(" ".join(map(str, shot)) + "\n" for shot in shots)


@pytest.fixture
def solve(cli, tmp_path):
    def run(data, *options):
        (tmp_path / "cases").write_bytes(data if isinstance(data, bytes) else data.encode())
        return cli("solve", tmp_path / "cases", *options)

    return run


def test_all_24336_cases_give_the_digest_of_four_public_solutions():
    shots = oracle.all_shots(14)
    result = commands.run("solve", stdin=lines(shots).encode())
    assert len(shots) == 24_336
    assert hashlib.sha256(result.out.encode()).hexdigest() == (
        "ed3876f2a8aa232f803a4cec2746ffb41e6e7c7dde4831510be5c4e0ce8a2485"
    )


@pytest.mark.parametrize(
    "text", [CASE, "\ufeff4 7\r\n3 0 1 4\r\n", "\n\t4\r7  3\f0\n\n+1 04", " " * 65_535 + "0" + CASE]
)
def test_any_whitespace_and_a_byte_order_mark(solve, text):
    assert solve(text) == (0, ANSWER, "")


def test_no_cases_and_other_options(solve):
    assert solve(" \n") == (0, "", "")
    assert solve(CASE, "--cushions", 1).out == ANSWER.replace("no", "si")
    assert solve(CASE.encode("utf-16"), "--encoding", "utf-16").out == ANSWER


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (b"4 7\n0 0", "case 2, line 2: the input ends after 4"),
        (b"4 7\n0 0\n0 1", "case 2, line 4, red_x = 0: the red must be on an interior cell"),
        (b"2 7 0 0 1 1", "case 2, line 2, n = 2: a side must be at least 3"),
        (b"4 7.5 0 0 1 1", "m = '7.5': must be an integer"),
        (b"4 1_0 0 0 1 1", "m = '1_0': must be an integer"),
        (b"4 " + b"9" * 200_000, "must be an integer of at most 30 digits"),
        (b"4 \xe9", "--encoding"),
        (b"4000 4000 0 0 1 1", "case 2, line 2: a 4,000 by 4,000 board has 16,000,000 cells"),
    ],
    ids=range(8),
)
def test_a_bad_case_is_named_after_the_ones_before_it_are_printed(solve, case, message):
    result = solve(CASE.encode() + case)
    assert result[:2] == (2, ANSWER)
    assert message in result.err


def test_each_case_is_answered_before_the_next_is_read():
    with commands.start("solve", stdin=-1) as process:
        process.stdin.write(CASE.encode())
        process.stdin.flush()
        assert process.stdout.read(len(ANSWER)).decode() == ANSWER


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    (tmp_path / "cases").write_text(CASE * 100_000)
    with commands.start("solve", tmp_path / "cases") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_cases_are_the_sampled_shots_in_the_exercises_format(cli, solve):
    cases = cli("cases", "1e2", "--seed", 7).out
    shots = carambola.sample_shots(100, 20, seed=7).to_numpy().tolist()
    assert cases == "".join("{} {}\n{} {} {} {}\n".format(*shot) for shot in shots)
    assert solve(cases).out.count("\n\n") == 100
    assert max(map(int, cli("cases", 100, "--max-size", 5).out.split())) == 5


@pytest.fixture
def compare(solve, tmp_path):
    def run(output):
        (tmp_path / "output").write_bytes(output.encode())
        return solve(CASE * 3, "--compare", tmp_path / "output")

    return run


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
