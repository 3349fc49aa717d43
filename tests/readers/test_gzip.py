import gzip

import pytest

from reasonpath import readers
from reasonpath.errors import InputError
from reasonpath.readers import read_table

TEXT = "id;why\n1;crème\n2;too dear\n".encode()


def test_a_compressed_table_reads_as_the_plain_one(tmp_path):
    (tmp_path / "a.csv").write_bytes(TEXT)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:]))
    assert read_table(tmp_path / "a.csv.gz").equals(read_table(tmp_path / "a.csv"))


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "MAX_BYTES", 1_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT * 100))
    with pytest.raises(InputError, match="unpacks to over the limit"):
        read_table(tmp_path / "a.csv.gz")


def test_a_cut_off_archive_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT)[:-9])
    with pytest.raises(InputError, match="damaged gzip file"):
        read_table(tmp_path / "a.csv.gz")
