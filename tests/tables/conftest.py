import csv

import pytest

import bayesopt as bo


@pytest.fixture
def infer(tmp_path):
    """Makes a study from rows, or from a file. `infer.done` is what the import answered."""

    def infer(source, **options):
        if isinstance(source, list):
            with open(tmp_path / "new.csv", "w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(source)
            source = tmp_path / "new.csv"
        client = bo.connect(":memory:")
        infer.done = client.import_table("s", source, **{"maximize": "y", **options})
        return client.study("s")

    return infer
