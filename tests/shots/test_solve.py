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


@pytest.mark.slow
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


@pytest.mark.slow
def test_each_case_is_answered_before_the_next_is_read():
    with commands.start("solve", stdin=-1) as process:
        process.stdin.write(CASE.encode())
        process.stdin.flush()
        assert process.stdout.read(len(ANSWER)).decode() == ANSWER


@pytest.mark.slow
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


@pytest.mark.parametrize("max_size", [3163, 5000, 10**9])
def test_every_case_is_small_enough_to_be_solved(cli, max_size):
    numbers = list(map(int, cli("cases", 2000, "--max-size", max_size).out.split()))
    cells = [n * m for n, m in zip(numbers[0::6], numbers[1::6], strict=True)]
    assert len(cells) == 2000
    assert 0.9 * 10**7 < max(cells) <= 10**7


def test_a_file_that_is_not_text_gets_no_advice_about_tables(cli, solve):
    for result in (cli("solve", "cases.zip"), solve(CASE, "--encoding", "utf-16")):
        assert (result.code, result.err.endswith("save it as plain text\n")) == (2, True)
