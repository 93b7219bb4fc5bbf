"""Which columns the output of a job has, and where each comes from."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from carambola._base.arrow import with_cushions
from carambola._base.errors import InputError
from carambola._base.frames import room_for
from carambola._base.numbers import read_numbers
from carambola._files.block import Block, Source, no_rows_of
from carambola._files.jobs import Job
from carambola._files.pandas_notes import output_metadata


class Layout(NamedTuple):
    job: Job
    source: pa.Schema
    kept: list[tuple[int, str]]
    """The input's columns, in the output's order: the place of each, and its new name."""
    metadata: dict[bytes, bytes]

    @property
    def no_rows(self) -> pa.Table:
        return self.output_of(Block(no_rows_of(self.source), place=str))

    def output_of(self, block: Block) -> pa.Table:
        job, names = self.job, self.source.names
        try:
            rows = block.rows.rename_columns(names)
            numbers = {name: read_numbers(name, rows[name]) for name in job.required}
            results = job.compute(numbers, rows)
        except InputError as error:
            raise InputError(f"{block.place(error.row)}, {error}") from None
        numbers |= {name: results[name] for name in job.changed}

        fields, columns = [], []
        for place, new_name in self.kept:
            field, column = self.source.field(place), block.rows.column(place)
            if field.name in numbers:
                field = pa.field(field.name, pa.int64(), nullable=False)
                column = pa.array(numbers[field.name])
            fields.append(field.with_name(new_name))
            columns.append(column)
        for name in job.added:
            columns.append(pa.array(results[name]))
            fields.append(pa.field(name, columns[-1].type, nullable=False))
        return pa.table(columns, schema=pa.schema(fields, self.metadata))


def layout_of(job: Job, source: Source, for_text: bool) -> Layout:
    names = source.schema.names
    job.check(names)
    replaced, renamed = room_for(job.added, names)
    if indexed := [name for name in (*replaced, *job.changed) if name in source.index_levels]:
        raise InputError(f"the index holds {', '.join(indexed)}; call reset_index() on the table")

    in_usual_order = map(names.index, job.usual_order)
    places = [
        next(in_usual_order) if name in job.usual_order else place
        for place, name in enumerate(names)
        if name not in replaced
    ]
    new_names = {names[place]: names[place] for place in places} | renamed
    if for_text:  # The index comes first, as pandas writes it.
        levels = [names.index(column) for column in source.index_levels]
        places = levels + [place for place in places if place not in levels]
        new_names |= _headers_of(source.index_levels, taken=[*new_names.values(), *job.added])

    passed_through = {old: new for old, new in new_names.items() if old not in job.required}
    index = {new_names[column]: name for column, name in source.index_levels.items()}
    noted = source.schema
    if job.cushions is not None:
        noted = with_cushions(noted, renamed.get(job.cushions, job.cushions))
    metadata = output_metadata(noted, passed_through, index)
    kept = [(place, new_names[names[place]]) for place in places]
    return Layout(job, source.schema, kept, metadata)


def _headers_of(index: Mapping[str, object], taken: list[str]) -> dict[str, str]:
    """Each level goes by its own name, or by none, unless another column has that name."""
    names = {column: "" if name is None else str(name) for column, name in index.items()}
    return {column: name for column, name in names.items() if not name or name not in taken}
