"""datapackage.json: the dataset as a Frictionless Data Package."""

import json
import tomllib
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from cipherclock.common import files
from cipherclock.dataset.citation import Citation, slug
from cipherclock.raw import archive
from cipherclock.raw.sensors import SENSORS

NAME = "datapackage.json"
_COLUMNS = tomllib.loads(Path(__file__).with_name("columns.toml").read_text("utf-8"))
_COLUMNS["all"] |= {each.column: [each.meaning, each.unit] for each in SENSORS}
_INTERVAL_ENDS = {"_low": "Lower", "_high": "Upper"}


def write(folder: Path, citation: Citation) -> str:
    """The text of datapackage.json, for the files that the folder has."""
    about = citation.about
    package = {
        "name": slug(about.title),
        "title": about.title,
        "description": citation.abstract,
        "version": about.version,
        **({"id": f"https://doi.org/{about.doi}"} if about.doi else {}),
        "licenses": [{"name": about.licence}],
        "contributors": [{"title": author.name, "role": "author"} for author in citation.authors],
        "resources": [
            _resource(folder, name, number)
            for number, name in enumerate(archive.names_in(folder))
            if name.startswith(("data/", "results/"))
        ],
    }
    return encode(package)


def encode(package: dict[str, Any]) -> str:
    return json.dumps(package, indent=2, ensure_ascii=False) + "\n"


def fractional_columns(folder: Path, name: str) -> set[str]:
    """Those of a table that hold neither text nor counts, as the folder's package describes it."""
    resources = json.loads((folder / NAME).read_bytes())["resources"]
    [schema] = (each["schema"] for each in resources if each["path"] == name)
    return {field["name"] for field in schema["fields"] if field["type"] == "number"}


def _resource(folder: Path, name: str, number: int) -> dict[str, Any]:
    path = folder / name
    # Raw files have users' names, which may differ only in what a resource's name cannot hold.
    is_raw = name.startswith("data/raw/")
    resource: dict[str, Any] = {
        "name": f"raw-{number}" if is_raw else slug(name.partition("/")[2]),
        "type": "file",
        "path": name,
        "bytes": path.stat().st_size,
        "hash": f"sha256:{files.sha256(path)}",
    }
    if "published" in name and not is_raw:
        resource["sources"] = [{"title": "The studies named in data/published/README.md"}]
    if path.suffix == ".parquet" and not is_raw:
        resource["description"] = f"The same table as {path.stem}.csv, with exact numbers."
    elif path.suffix == ".csv" and not is_raw:
        resource |= {
            "type": "table",
            "format": "csv",
            "encoding": "utf-8",
            "dialect": {"csv": {"delimiter": ","}},
            "schema": {"fields": [_field(path.stem, column) for column in _schema(path)]},
        }
    return resource


def _schema(table: Path) -> pa.Schema:
    if (twin := table.with_suffix(".parquet")).exists():
        return pq.read_schema(twin)
    options = pyarrow.csv.ParseOptions(newlines_in_values=True)
    return pyarrow.csv.read_csv(table, parse_options=options).schema


def _field(table: str, column: pa.Field) -> dict[str, str]:
    description, unit = describe(table, column.name)
    kind = "string"
    if pa.types.is_boolean(column.type):
        kind = "boolean"
    elif unit:
        kind = "integer" if pa.types.is_integer(column.type) else "number"
    return {
        "name": column.name,
        "type": kind,
        "description": description,
        **({"unit": unit} if unit else {}),
    }


def describe(table: str, column: str) -> tuple[str, str]:
    """A column's meaning, and its unit if it holds numbers."""
    entry = _COLUMNS.get(table, {}).get(column) or _COLUMNS["all"].get(column)
    if entry:
        return (entry, "") if isinstance(entry, str) else (entry[0], entry[1])
    for ending, end in _INTERVAL_ENDS.items():
        if column.endswith(ending):
            estimate = column.removesuffix(ending)
            meaning = f"{end} end of the 95% interval of {estimate}; empty if the data give none."
            return meaning, describe(table, estimate)[1]
    raise KeyError(f"columns.toml does not describe {column} of {table}")
