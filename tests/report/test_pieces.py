import pyarrow as pa

from carambola._report.pieces import assembled, copied


def test_outcomes_keep_their_names_whatever_the_order_of_each_dictionary():
    chunks = [["corner", "carambola"], ["cushion_limit", "early_hit", "corner"]]
    outcomes = pa.chunked_array([pa.array(chunk).dictionary_encode() for chunk in chunks])
    frame = assembled(copied(pa.table({"outcome": outcomes})), ["outcome"], most_rows=9)
    assert frame.outcome.tolist() == outcomes.to_pylist()
