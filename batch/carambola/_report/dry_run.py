"""Say what a sweep would write."""

from rich.filesize import decimal

from carambola._base.progress import announcing_compiles
from carambola._base.threads import worker_count
from carambola._base.wording import aligned, plural
from carambola._report import size
from carambola._report.folder import local_folder, require_ours
from carambola._report.manifest import Parameters
from carambola_kernels.unfolding import ceil_div


def dry_run(parameters: Parameters, path: str | None, workers: int | None) -> str:
    folder, grid = local_folder(path or "."), parameters.grid
    if path:
        require_ours(folder)
    with announcing_compiles(enabled=True):
        tally = size.tally_of(grid, worker_count(workers), progress=True)
        rows = size.rows_of(tally, parameters.stored_tables)
        needed, free = size.estimate_bytes(grid, tally, rows), size.free_bytes(folder)
        hint = size.compact_hint(grid, tally, rows)

    lines = {
        "boards": f"{grid.boards:,}",
        "shots": f"{grid.shots:,}",
        "carambolas": f"{tally.totals['carambola']:,}",
    }
    for table, count in rows.items():
        parts = max(ceil_div(count, size.part_rows(table, count)), 1)
        lines[f"table {table.name}"] = f"{plural(count, 'row')} in {plural(parts, 'part')}"
    lines["size"] = f"about {decimal(needed)} ({needed:,} bytes)"
    lines["free space"] = decimal(free) + (", which is not enough" if needed > free else "")
    if hint:
        lines["smaller"] = hint
    return aligned(lines)
