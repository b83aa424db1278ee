paper:
  cmd:
    - mkdir -p build/paper
    - pdflatex -interaction=batchmode -halt-on-error -output-directory=build/paper paper/paper.tex || { tail -n 30 build/paper/paper.log; exit 1; }
    - bibtex -terse build/paper/paper
    - pdflatex -interaction=batchmode -output-directory=build/paper paper/paper.tex
    - pdflatex -interaction=batchmode -output-directory=build/paper paper/paper.tex
    - cp build/paper/paper.pdf results/paper/
  deps:
    - paper
    - results/dataset/citation.bib
    - results/figures
    - results/paper/numbers.tex
    - results/tables
  outs:
    - results/paper/paper.pdf
