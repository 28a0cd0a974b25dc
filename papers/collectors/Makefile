# make                      builds build/paper.pdf from the stored results
# make rerun                runs the study, stores its results and builds the paper; it resumes if interrupted
# make store RESULTS=DIR    stores the results of a run that you made yourself, and builds the paper
# make check                measures the stored study again, and says which ratios agree; it stores nothing
#
# OPTIONS go to the run, as in: make rerun OPTIONS="--slurm --invocations 10"
# To start a paper of your own, copy this folder and change STUDY.

STUDY ?= ../../experiments/studies/collectors.toml
LAB ?= $(firstword $(wildcard ../../build/bin/winnow-lab) winnow-lab)
RESULTS ?= build/rerun
# Status 1 says that some runs failed, as by thrashing until the time-out. The paper reports those.
FAILED_RUNS_ARE_RESULTS = || test $$? = 1

build/paper.pdf: paper.tex references.bib build/stored/results/report.html
	latexmk -pdf -g -silent -halt-on-error -outdir=build paper.tex

build/stored/results/report.html: results.tar.xz
	rm -rf build/stored
	"$(LAB)" reproduce $< --out build/stored

rerun:
	"$(LAB)" run "$(STUDY)" --out "$(RESULTS)" $(OPTIONS) $(FAILED_RUNS_ARE_RESULTS)
	$(MAKE) store

store:
	"$(LAB)" pack "$(RESULTS)" --no-source --brief --out results.tar.xz
	$(MAKE)

check:
	"$(LAB)" reproduce results.tar.xz --out build/check --rerun $(OPTIONS) $(FAILED_RUNS_ARE_RESULTS)

clean:
	rm -rf build

.PHONY: rerun store check clean
