"""Reads a data set of files on a Ray cluster. It needs the extra `bcednet[ray]`.

>>> import bcednet.ray
>>> bcednet.ray.read("scans/").write_parquet("text/")
"""

import functools
import os
import pickle
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import ray.data

from .engine import Engine
from .errors import InputError

WORD = pa.struct(
    {
        "text": pa.string(),
        "confidence": pa.float32(),
        "quad": pa.list_(pa.list_(pa.float32())),
        "line": pa.int32(),
    }
)
COLUMNS = pa.schema(
    {
        "page": pa.int32(),
        "width": pa.int32(),
        "height": pa.int32(),
        "text": pa.string(),
        "confidence": pa.float32(),
        "words": pa.list_(WORD),
        "error": pa.string(),
    }
)
"""What `read` adds to a file's own columns. A page has either an `error` or the five columns before it."""


def read(
    files: ray.data.Dataset | str | os.PathLike[str] | list[str],
    *,
    workers: int | None = None,
    threads: int = 1,
    device: str = "cpu",
    **options: Any,  # noqa: ANN401
) -> ray.data.Dataset:
    """A lazy data set with a row for each page of each file, in no set order.

    A row has the file's columns but for `bytes`, and `COLUMNS`. A bad file or page gives one with an `error`.
    Each worker keeps one engine, and Ray gives the files of a worker that dies to another.

    Args:
        files: A data set with a column `bytes`, or else `path` if every worker can open the paths. Or the
            files, folders or URIs to give to `ray.data.read_binary_files`.
        workers: The most that read at once. The default is as many as fit on the cluster.
        threads: Each worker's threads, and the CPUs that it reserves.
        device: Each worker's device.
        options: Other arguments of `Engine`.
    """
    if not isinstance(files, ray.data.Dataset):
        paths = files if isinstance(files, list) else os.fspath(files)
        # With equal resources, Ray loads a file in the task that reads it, and keeps no CPUs for loading.
        files = ray.data.read_binary_files(paths, include_paths=True, num_cpus=threads, concurrency=workers)
    if isinstance(options.get("lexicon"), Iterator):
        options["lexicon"] = list(options["lexicon"])
    # A wrong option fails here, and not later on every worker.
    Engine("cpu", threads, **options)
    return files.map_batches(
        read_pages,  # type: ignore[arg-type]
        fn_args=[pickle.dumps({"device": device, "threads": threads, **options})],
        batch_format="pyarrow",
        batch_size=None,
        compute=ray.data.TaskPoolStrategy(size=workers),
        num_cpus=threads,
    )


@functools.lru_cache(maxsize=1)
def worker_engine(pickled_options: bytes) -> Engine:
    """Tasks share their process's engine. Actors would hold CPUs that loading and writing files need."""
    return Engine(**pickle.loads(pickled_options))


def read_pages(files: pa.Table, pickled_options: bytes) -> pa.Table:
    """One block of files as its rows."""
    column = next((name for name in ("bytes", "path") if name in files.column_names), None)
    if column is None:
        raise InputError(f"the data set needs a column `bytes` or `path`, and has {files.column_names}")
    if taken := [name for name in COLUMNS.names if name in files.column_names]:
        raise InputError(f"rename the columns {taken}, whose names the results need")
    engine, owners, rows = worker_engine(pickled_options), [], []
    for index, file in enumerate(files[column]):
        for reading in engine.read_files([file.as_py() or b""]):
            owners.append(index)
            rows.append(reading.to_dict() | {"page": reading.page or 1})
    kept = files.drop_columns(["bytes"] if column == "bytes" else [])
    columns = {name: kept[name].take(pa.array(owners, pa.int64())) for name in kept.column_names}
    return pa.table(
        columns | dict(zip(COLUMNS.names, pa.Table.from_pylist(rows, COLUMNS).columns, strict=True))
    )
