"""Sets every figure and LaTeX table under a folder in two columns of 3.3 inches.

PYTHONPATH=tests python -m report.paper_document RESULTS OUT
"""

import subprocess
import sys
from pathlib import Path

_START = r"""\documentclass[twocolumn]{article}
\usepackage[textwidth=7in,columnsep=0.39in,textheight=9in]{geometry}
\usepackage{array,booktabs,graphicx}
\begin{document}
"""


def compile_all(results, out):
    """Returns LaTeX's log."""
    parts = []
    for path in sorted(results.resolve().glob("figures/**/*.pdf")):
        name = f"{path.parent.name}/{path.stem}".replace("_", " ")
        parts.append(
            rf"\begin{{figure}}[htbp]\includegraphics{{{path}}}\caption{{{name}}}\end{{figure}}"
        )
    parts = [part + r"\clearpage" * (at % 12 == 11) for at, part in enumerate(parts)]
    tables = sorted(results.resolve().glob("tables/**/*.tex"))
    tables = [path for path in tables if not path.name.endswith(".tabular.tex")]
    parts += [
        r"\clearpage" * (at % 4 == 0) + rf"\input{{{path}}}" for at, path in enumerate(tables)
    ]
    out.mkdir(exist_ok=True)
    (out / "paper.tex").write_text(_START + "\n".join(parts) + "\n\\end{document}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=out, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


if __name__ == "__main__":
    print(compile_all(Path(sys.argv[1]), Path(sys.argv[2])))
