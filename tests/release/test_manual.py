"""What the manual shows is what is public, so its commands, examples and names must work.

A new command in the manual is run in a small study, unless ONLY_PARSED says why it cannot be.
"""

import importlib
import inspect
import itertools
import os
import pkgutil
import re
import shlex
import shutil
import subprocess

import pandas as pd
import pytest
import typer
import yaml
from benchmarks import __main__ as benchmarks
from dvc.cli import parse_args
from markdown_it import MarkdownIt

from cipherclock import cli
from cipherstats.page import Page
from release.fixtures import VERSIONS, unpack
from stats.simulation import join, simulate
from study import CIPHERCLOCK, ROOT, Study

PAGES = {
    path.name: MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
NOT_PROGRAMS = {"csv", "java", "json", "rust", "text", "toml", "yaml"}
OTHERS_TOOLS = {".", "cd", "echo", "git", "mkdir", "pip", "rm", "set", "sh", "tar", "uv"}
ONLY_PARSED = {
    r"\b(FILE|NAME|PATH|SELECTION|BEFORE|DATASET)\b|\[|\|": "it is a synopsis",
    r"^(devices|lab)\b": "it looks for phones, or starts a server",
    r"^(bundle|plan)\b|--suite (app|gate.yaml)": "it builds or measures for minutes",
    "--strength 256": "the small study measured nothing so strong",
    "cast5": "the reader is to add that algorithm",
}
PLACEHOLDERS = {
    "SELECTION": "--suite quick --algorithm md5 --operation hash --size 16",
    "ABI": "arm64-v8a",
    "N": "3",
    "S": "column",
}
# The modules that a contributor's fragment is to be written into.
FRAGMENTS = {"extending.md": ("cipherclock.raw", "cipherclock.plan")}


def blocks(page, *languages):
    """An indented block has no language, and holds commands unless it is a diagram."""
    return [
        token.content
        for token in PAGES[page]
        if token.type in ("fence", "code_block")
        and token.info in languages
        and "─" not in token.content
    ]


def spans(tokens):
    parts = (part for token in tokens for part in token.children or [])
    return [part.content for part in parts if part.type == "code_inline"]


def commands(page):
    """Each simple command, from the blocks and then from the sentences and tables."""
    for block in blocks(page, "", "sh"):
        subprocess.run(["sh", "-n"], input=block, text=True, check=True)
        for line in block.replace("\\\n", " ").splitlines():
            yield from filter(None, re.split(r" +(?:&&|\|) +", line.partition(" #")[0].strip()))
    yield from (each for each in spans(PAGES[page]) if re.match(r"(cipherclock|dvc) ", each))


def parse(arguments):
    """By the real command line, with every optional part and each alternative."""
    words = [PLACEHOLDERS.get(each, each) for each in re.sub(r"[][]|\.\.\.", "", arguments).split()]
    for chosen in itertools.product(*(each.split("|") for each in words)):
        name, *rest = shlex.split(" ".join(chosen))
        command = typer.main.get_command(cli._application())
        if name.startswith("--"):
            assert any(name in option.opts for option in command.params)
        # A sentence may name a command without its arguments.
        elif (command := command.commands[name]) and rest:
            command.make_context(name, rest)


def runnable(page):
    ours = (each.partition(" ")[2] for each in commands(page) if each.startswith("cipherclock "))
    in_blocks = "\n".join(blocks(page, "", "sh"))
    return [
        each
        for each in dict.fromkeys(ours)
        if not any(re.search(pattern, each) for pattern in ONLY_PARSED)
        and (" " in each or re.search(rf"cipherclock {each} *(#|$)", in_blocks, re.MULTILINE))
    ]


@pytest.fixture
def study(reproduced, tmp_path):
    """A finished study, with the files that the examples name."""
    made = Study(tmp_path / "study")
    shutil.copytree(reproduced(VERSIONS[-1]).folder, made.folder, dirs_exist_ok=True)
    dataset = made.folder / "results/dataset/dataset.zip"
    shutil.copy(dataset, made.folder / "dataset.zip")
    shutil.copy(dataset, made.folder / "new.zip")
    earlier = unpack(tmp_path / "earlier", VERSIONS[-1]) / "results/dataset/dataset.zip"
    shutil.copy(earlier, made.folder / "old.zip")
    (made.folder / "runs").mkdir()
    [table] = blocks("importing.md", "csv")
    for phone in ("Pixel 7", "Pixel 8"):
        (made.folder / f"runs/{phone}.csv").write_text(table.replace("Pixel 7", phone))
    (made.folder / "names.yaml").write_text(blocks("importing.md", "yaml")[-1])
    return made


@pytest.mark.parametrize("page", PAGES)
def test_every_command_is_one_that_exists(page):
    languages = {token.info for token in PAGES[page] if token.type == "fence"}
    assert languages <= {"sh", "python", *NOT_PROGRAMS}
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
    for command in commands(page):
        program, *words = command.split()
        if program == "cipherclock":
            parse(" ".join(words))
        elif program == "dvc" and words[0] in ("exp", "metrics", "plots"):
            assert parse_args(words).func, command
        elif program == "dvc":
            assert {each for each in words[1:] if each[0] != "-"} <= set(stages), command
        elif words[:2] == ["-m", "benchmarks"]:
            benchmarks.parse(words[2:])
        elif program == "python":
            assert (ROOT / words[0]).is_file(), command
        else:
            assert program in OTHERS_TOOLS or os.access(ROOT / program, os.X_OK), command


@pytest.mark.slow
@pytest.mark.parametrize("page", [each for each in PAGES if runnable(each)])
def test_the_commands_run_in_the_page_s_order(page, study):
    for arguments in runnable(page):
        # Left to itself, a small suite is spread over 20 seconds.
        few = ["--rounds", "2"] * arguments.startswith("run ")
        assert study.run(*CIPHERCLOCK, *shlex.split(arguments), *few)


def to_compare():
    """What the examples of ratios name, and the small study did not measure."""
    return join(
        simulate(1, condition="battery saver"),
        simulate(2, condition="default", variant="condition: default"),
        simulate(3, algorithm="chacha20-poly1305"),
        simulate(4, algorithm="x25519", operation="agree", sizes=[0]),
        simulate(5, algorithm="ml-kem-768", operation="encapsulate", sizes=[0]),
    ).fillna({"condition": "battery saver"})


@pytest.mark.slow
@pytest.mark.parametrize("page", [each for each in PAGES if blocks(each, "python")])
def test_the_python_examples_run(page, study, monkeypatch):
    monkeypatch.chdir(study.folder)
    given = {"samples": pd.read_parquet("data/tidy/samples.parquet")}
    if page == "statistics.md":
        given = {"samples": to_compare(), "page": Page("mine")}
    for package in FRAGMENTS.get(page, ()):
        for module in pkgutil.walk_packages(pkgutil.resolve_name(package).__path__, f"{package}."):
            given |= vars(importlib.import_module(module.name))
    for example in blocks(page, "python"):
        exec(compile(example, page, "exec"), given)


def python_tables():
    """The names in the first column of each table of Python names, and what they belong to."""
    owners = {"`Page`": "cipherstats.page.Page", "`Results`": "cipherstats.results.Results"}
    for page, tokens in PAGES.items():
        heading = owner = None
        for at, token in enumerate(tokens):
            if token.type == "heading_open":
                heading = tokens[at + 1].content
            elif token.type == "tr_open" and tokens[at + 1].type == "th_open":
                is_library = (page, heading) == ("statistics.md", "The library")
                owner = owners.get(tokens[at + 2].content, "cipherstats" * is_library)
            elif token.type == "tr_open" and owner:
                yield from ((owner, name) for name in spans([tokens[at + 2]]))


def test_the_python_names_exist():
    listed = list(python_tables())
    assert {"cipherstats", "cipherstats.page.Page"} <= {owner for owner, _ in listed}
    for owner, shown in listed:
        name, _, arguments = shown.rstrip(")").partition("(")
        found = pkgutil.resolve_name(f"{owner}.{name}")
        if arguments:
            inspect.signature(found).bind_partial(*arguments.split(","))
    for span in spans(itertools.chain(*PAGES.values())):
        if name := re.match(r"cipher(stats|clock)(\.\w[a-z_]\w*)+(?=\(|$)", span):
            pkgutil.resolve_name(name[0])
