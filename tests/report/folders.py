"""Look at a report's files, and damage them."""

import hashlib
import json

import pyarrow.parquet as pq

from carambola._report import manifest

ALL_TABLES = ("boards", "carambolas", "shots", "runs")
PARTS = "*/part-0*.parquet"
PART = "carambolas/part-000001.parquet"


def digests(folder):
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.glob(PARTS)
    }


def identities(folder):
    """These change when a file is written again, even with the same bytes."""
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.glob(PARTS)}


def edit_manifest(folder, change):
    """Change the manifest, and give it a checksum to match."""
    path = folder / "manifest.json"
    fields = json.loads(path.read_text())
    del fields["checksum"]
    change(fields)
    path.write_text(json.dumps({**fields, "checksum": manifest._checksum(fields)}))


def forget_digests(fields):
    """The manifest of a sweep that was killed before its first checkpoint."""
    fields["complete"] = False
    for parts in fields["parts"].values():
        for part in parts:
            part["bytes"] = part["sha256"] = None


def _flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


def flip_a_value(path):
    column = pq.read_metadata(path).row_group(0).column(4)
    _flip(path, column.data_page_offset + column.total_compressed_size - 1)


def flip_the_footer(path):
    """No Parquet checksum covers this bit."""
    _flip(path, path.read_bytes().rindex(b"parquet-cpp"))


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def delete(path):
    path.unlink()


def copy_a_neighbour(path):
    path.write_bytes(path.with_name("part-000000.parquet").read_bytes())


DAMAGES = [flip_a_value, flip_the_footer, truncate, delete, copy_a_neighbour]
