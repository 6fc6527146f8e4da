"""Small input that would take much time, memory or disk is refused at once."""

import gzip
import io
import tarfile
import time
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
from scorelens.analysis.reading.formats import converting, limits
from scorelens.analysis.study import study as studies

import scorelens
from scorelens import InputError

MATRIX = ",a_1,b_1\na_2,9,1\nb_2,2,8\n"
LONG_TEXT = "x" * 10**6


@pytest.mark.parametrize(
    "pattern",
    [
        "((a{1000}){1000}){1000}",
        "a{1000000000}",
        "(a{1000,}){1000,2000}?",
        "(" * 30 + "a" + ")+" * 30,
        "((?:[)(]{1000})(?#hidden){1000}){1000}",
        "(?x)((a{1 0 0}) {1#hidden\n00}) # hidden\n{100}",
        "a{" + "9" * 5000 + "}",
    ],
    ids=range(7),
)
def test_a_pattern_that_unfolds_is_refused_before_it_is_compiled(write, pattern, monkeypatch):
    monkeypatch.setattr("regex.compile", None)
    with pytest.raises(InputError, match="is too large"):
        scorelens.load(write(MATRIX), subject_pattern=pattern)


@pytest.mark.parametrize("pattern", ["(?R)", "((?1))", "(?P<subject>(?&subject))"])
def test_a_pattern_that_calls_itself_is_refused(write, pattern):
    with pytest.raises(InputError, match="may never end"):
        scorelens.load(write(MATRIX), subject_pattern=pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        r"^(?P<subject>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\w)_(?P<take>\d+)(?:\.\w+)*$",
        r"^([^_]{1,100000})_",
        r"\(?1?(\p{L}+)_(\d)+",
        "(?x) ( [a-z] {1} )  # the subject\n _",
    ],
)
def test_ordinary_patterns_pass(write, pattern):
    assert scorelens.load(write(MATRIX), subject_pattern=pattern).subjects.tolist() == ["a", "b"]


def repeated(count):
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [LONG_TEXT])


# Each is a row group, how often it is repeated, and how it is written. The first two decode to 40 GB.
BOMBS = {
    "one text in every row": lambda: (repeated(40_000), 1, {}),
    "one text throughout a list": lambda: (pa.ListArray.from_arrays([0, 40_000], repeated(40_000)), 1, {}),
    "one number in every row": lambda: (pa.array(np.zeros(10**6, np.int8)), 30, {}),
    "a long list": lambda: (pa.ListArray.from_arrays([0, 10**6], np.zeros(10**6, np.int8)), 30, {}),
    "well packed texts": lambda: (pa.array([LONG_TEXT] * 10), 15, {"use_dictionary": False}),
    "texts that start alike": lambda: (
        pa.array([LONG_TEXT[:10_000]] * 1_000),
        15,
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
    ),
    "bytes of a fixed length": lambda: (pa.array([b"x" * 10_000] * 1_000, pa.binary(10_000)), 15, {}),
}


@pytest.mark.parametrize("kind", BOMBS)
def test_a_parquet_file_that_unfolds_is_refused_before_it_is_decoded(kind, tmp_path, monkeypatch):
    cells, groups, options = BOMBS[kind]()
    table, path = pa.table({"score": cells}), tmp_path / "small.parquet"
    with pq.ParquetWriter(path, table.schema, compression="zstd", store_schema=False, **options) as writer:
        for _ in range(groups):
            writer.write_table(table)
    assert path.stat().st_size < 500_000
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10**8)  # which keeps the files quick to write
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", None)
    with pytest.raises(InputError, match=r"small\.parquet decodes to more than 100\.0 MB"):
        scorelens.load(path)


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False, "column_encoding": {"probe": "DELTA_BYTE_ARRAY"}}])
def test_a_long_list_in_parquet_is_measured_and_read(tmp_path, options):
    probes, gallery = np.divmod(np.arange(200 * 200), 200)
    scores = np.random.default_rng(0).normal(size=len(probes)) + 3 * (probes == gallery)
    frame = pd.DataFrame({"probe": probes, "gallery": gallery}).map("subject {}".format).assign(score=scores)
    frame.to_parquet(tmp_path / "s.parquet", **options)
    assert scorelens.load(tmp_path / "s.parquet").scores[0].mated.scores.tolist() == scores[::201].tolist()


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def test_all_that_comes_out_of_an_archive_counts_against_its_size(write, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10**7)
    np.save(matrix := io.BytesIO(), np.eye(700))
    members = {f"{name}.npy.gz": gzip.compress(matrix.getvalue()) for name in "abcd"}
    twice = gzip.compress(gzip.compress(b"0,1\n" * 10**7, 0))
    many = write(zipped(members), "many.zip")
    for path in ([f"{many}::{name}" for name in members], write(twice, "twice.csv.gz.gz")):
        with pytest.raises(InputError, match="unpacks to more than"):
            scorelens.load(path)


def test_sparse_members_of_a_tar_count_in_full(write):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        for name in "abc":
            member = tarfile.TarInfo(f"{name}.csv")
            member.pax_headers = {"GNU.sparse.map": "0,0", "GNU.sparse.size": str(9 * 10**8)}
            archive.addfile(member)
    with pytest.raises(InputError, match="unpacks to more than"):
        scorelens.load(write(content.getvalue(), "sparse.tar"))


def test_an_array_of_values_without_bytes_is_refused(write):
    header = {"descr": "|S0", "fortran_order": False, "shape": (10**10,)}
    np.lib.format.write_array_header_1_0(content := io.BytesIO(), header)
    with pytest.raises(InputError, match="cannot be read as a NumPy array"):
        scorelens.load(write(content.getvalue(), "s.npy"))


def pairs(algorithms, partitions):
    lines = [
        (f"m{algorithm}", f"p{partition}", "a", gallery, score)
        for algorithm in range(algorithms)
        for partition in range(partitions)
        for gallery, score in (("a", 0.9), ("b", 0.1))
    ]
    return pd.DataFrame(lines, columns=["algorithm", "partition", "probe", "gallery", "score"])


@pytest.mark.parametrize(
    ("algorithms", "partitions", "message"),
    [
        (101, 1, "101 algorithms, and the limit is 100"),
        (1, 20_000, "20,000 partitions, and the limit is 500"),
        (50, 50, "2,500 combinations of an algorithm and a partition, and the limit is 2,000"),
    ],
)
def test_too_many_algorithms_or_partitions_are_refused_before_any_is_made(algorithms, partitions, message, monkeypatch):
    monkeypatch.setattr("scorelens.analysis.reading.read.lists._source", None)
    with pytest.raises(InputError, match=message):
        scorelens.load(pairs(algorithms, partitions))


def test_the_limit_on_algorithms_holds_by_every_way_in(write, monkeypatch):
    monkeypatch.setattr(studies, "MAX_ALGORITHMS", 2)
    files, one = [write(MATRIX, f"{name}.csv") for name in "abc"], pairs(1, 1)[["probe", "gallery", "score"]]
    assert scorelens.load(files[:2]).algorithms == ["a", "b"]
    for way in (
        lambda: scorelens.load(files),
        lambda: scorelens.load(dict.fromkeys("abc", one)),
        lambda: scorelens.load(one.assign(b=one.score, c=one.score), score_column=["score", "b", "c"]),
        lambda: scorelens.combine(dict.fromkeys("abc", scorelens.load(files[0]))),
    ):
        with pytest.raises(InputError, match="3 algorithms, and the limit is 2"):
            way()


@pytest.fixture
def matlab_file(tmp_path, monkeypatch):
    """Gives a good file, after arranging that the converter first runs some code."""

    def make(code):
        (tmp_path / "sitecustomize.py").write_text(f"import sys, time\n{code}")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        monkeypatch.setattr(converting, "SECONDS", 1)
        scipy.io.savemat(tmp_path / "s.mat", {"scores": [[9.0, 1, 2], [3, 8, 1], [1, 0, 7]]})
        return tmp_path / "s.mat"

    return make


def test_a_slow_import_does_not_count_against_a_file(matlab_file):
    path = matlab_file("sys.addaudithook(lambda event, given: given[:1] == ('scipy.io._mmio',) and time.sleep(1.5))")
    started = time.monotonic()
    assert scorelens.load(path).scores[0].mated.scores.tolist() == [9, 8, 7]
    assert time.monotonic() - started > 1.5


def test_reading_that_does_not_end_is_stopped(matlab_file):
    path = matlab_file(
        "sys.addaudithook(lambda event, given: event == 'open' and 's.mat' in str(given) and time.sleep(99))"
    )
    with pytest.raises(InputError, match="not read within 1 seconds"):
        scorelens.load(path)


def test_a_missing_library_is_not_blamed_on_the_file(matlab_file):
    with pytest.raises(InputError, match="libraries for it did not load"):
        scorelens.load(matlab_file("sys.modules['h5py'] = None"))
