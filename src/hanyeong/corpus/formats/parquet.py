"""Parquet, as the Hugging Face hub serves its data sets."""

from collections.abc import Iterator
from typing import Any

from hanyeong.corpus.formats.table import Table, table_of_records
from hanyeong.corpus.sources.file import File, damaged
from hanyeong.errors import CorpusError


def read(file: File) -> Iterator[Table]:
    yield table_of_records(file.name, enumerate(_records(file), 1))


def _records(file: File) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise CorpusError(f"Reading {file.name} needs pyarrow: pip install pyarrow") from None
    with file.open() as stream:
        try:
            for batch in pyarrow.parquet.ParquetFile(stream).iter_batches(4096, use_threads=False):
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, ValueError) as error:
            raise damaged(file.name, error) from None
