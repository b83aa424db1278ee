"""What a library prints must not join the harness's own lines."""

import pandas as pd
import pytest

from cipherclock.commands import skeleton
from own import acme
from study import CIPHERCLOCK, Study

IN_C = """#include <stdio.h>
__attribute__((constructor)) static void greet(void) { fputs("hello", stdout), fflush(stdout); }
static long hash_once(void *state, const message *input, uint8_t *output) {
  fputs("turn?\\n.", stdout), fflush(stdout);"""
# The second is what a library's native code does.
IN_JAVA = """System.out.print("turn?\\n.");
        new java.io.FileOutputStream(java.io.FileDescriptor.out).write("thread=1".getBytes());
        """


@pytest.mark.slow
def test_libraries_that_print_with_no_newline_are_measured(tmp_path):
    study = Study(tmp_path / "study")
    opening = "static long hash_once(void *state, const message *input, uint8_t *output) {"
    acme.in_c(study.folder, "acme", opening, IN_C)
    adapter, _ = skeleton.write("corp", "java", study.folder)
    text, call = adapter.read_text(), "digest.update("
    assert call in text
    adapter.write_text(text.replace(call, IN_JAVA + call))
    own = {"acme": "sources: libs/acme", "corp": f"adapter: {adapter.relative_to(study.folder)}"}
    suite = acme.suite(study.folder, own, "algorithms: sha-256, sizes: [64, 65]")
    suite.write_text(suite.read_text().replace("deadline_s: 600", "deadline_s: 30"))
    study.run(*CIPHERCLOCK, "run", f"--suite={suite}", "--rounds=1", "--out=out")
    cases = pd.read_csv(study.folder / "out/tables/cases.csv")
    assert list(cases["status"]) == ["measured"] * 4
    assert cases["seat"].all()
