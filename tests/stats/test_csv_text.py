import pandas as pd
import pytest

from cipherstats.io.csv_file import save_csv


@pytest.mark.parametrize("rows", [slice(None), slice(0)])
@pytest.mark.parametrize("columns", [slice(None), slice(1)])
def test_a_csv_has_the_text_that_pandas_would_write_with_the_booleans_of_r(tmp_path, rows, columns):
    table = pd.DataFrame(
        {
            "text": ["", 'a "b", c', "two\nlines", None],
            "name, quoted": pd.Categorical(["é", None, " b", "é"]),
            "fraction": [1 / 3, 1e10, -0.0, float("nan")],
            "extreme": [0.0, 1e-5, float("inf"), 123456789012.0],
            "count": [0, -1, 2**62, 3],
            "count or none": pd.array([1, None, 3, 4], "Int64"),
            "truth": [True, False, True, True],
            "truth or none": pd.array([True, None, False, True], "boolean"),
            "mixed": [1, True, 0.1, None],
            "nothing": [None] * 4,
        }
    ).iloc[rows, columns]
    save_csv(table, tmp_path / "table.csv")
    expected = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
    expected = expected.replace("True,True", "TRUE,TRUE").replace("False,,", "FALSE,,")
    expected = expected.replace("True,False", "TRUE,FALSE")
    assert (tmp_path / "table.csv").read_bytes() == expected.encode()
