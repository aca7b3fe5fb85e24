#!/usr/bin/env bash
# Takes a small synthetic study through every command that a study needs, with the installed relctx
# whose `bin` folder is the argument. Each extra is used once.
set -euo pipefail
bin=$(cd "$1" && pwd)
tests=$(cd "$(dirname "$0")/../tests" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
relctx() { "$bin/relctx" "$@"; }

PYTHONPATH=$tests "$bin/python" - <<'PYTHON'
from pathlib import Path

import pandas as pd
import pyreadstat
from PIL import Image

from pdfs import pdf, text

for folder in ("pages", "pages/shots"):
    Path(folder).mkdir()
for n in range(60):
    style = "<meta charset=shift_jis><style>:is(body) { background: navy }</style>"
    body = f"<img src=shots/{n}.png><a href=/{n // 2}>山羊 {n}</a>" + "<hr>" * (n % 2 * 5 + n % 3)
    Path(f"pages/{n}.html").write_bytes((style + body).encode("shift_jis"))
    Image.new("L", (640, 400), 4 * n).save(f"pages/shots/{n}.png")
Path("pages/paper.pdf").write_bytes(pdf(text("Goats eat hay.")))
Path("pages/note.md").write_text("# Goats")
study = pd.DataFrame({"page": [*range(60)] * 2, "phase": ["early"] * 60 + ["late"] * 60})
study = study.assign(user=study.index % 12, relevant=study["page"] % 2)
pyreadstat.write_sav(study.assign(url=[f"http://x.org/{n}" for n in study["page"]]), "study.sav")
PYTHON

relctx extract pages --include text,pdf --with reading --screenshots pages/shots
relctx import study.sav
relctx status >/dev/null
relctx effects --by phase --where "participant < 11" >/dev/null
relctx sql "select question from effect_summary where significant" --format csv | grep -x association
relctx contexts --by phase --repeats 2 | grep '+50.0\*' >/dev/null
relctx report --tables paper
relctx export parquet >/dev/null
whole="
    select count(*) as whole from features join appearance_features using (page_id)
    join reading_features using (page_id)
    where color_background = 'navy' and image_mean_width = 640 and text_words = 3 and pagerank > 0
"
relctx sql "$whole" --format csv | grep -x 60
relctx sql "select count(*) from extraction_problems" --format csv | grep -x 0
"$bin/python" - <<'PYTHON'
from distributed import LocalCluster

import relctx

local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
with LocalCluster(n_workers=1, processes=False, **local) as cluster:
    outcomes = relctx.extract_pages("pages/0.html", db="other", scheduler=cluster.scheduler_address)
assert list(outcomes["outcome"]) == ["extracted"]
PYTHON
(mkdir project && cp study.sav project && cp -r pages project && cd project && relctx init && relctx run)
test -s project/paper/paper.tex
relctx extract pages/0.html --render --db other
relctx sql "select layout from pages" --db other | grep rendered
