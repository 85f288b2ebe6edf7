"""The peers for continuous and mixed tables. lingam pins scipy, so LINGAM_PYTHON names a Python that has it."""

import os
import subprocess
import sys
from functools import partial

import peers

RESIT = """
import sys, lingam, pandas
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
table = pandas.read_csv(sys.stdin)
splines = make_pipeline(SplineTransformer(n_knots=6, knots="quantile", extrapolation="linear"), Ridge(0.01))
for effect, cause in zip(*lingam.RESIT(splines).fit(table.values).adjacency_matrix_.nonzero()):
    print(table.columns[cause], table.columns[effect])
"""
TABU = """library(bnlearn)
data <- read.csv(file("stdin"), stringsAsFactors = TRUE)
write.table(arcs(tabu(data, score = "bic-cg")), quote = FALSE, row.names = FALSE, col.names = FALSE)"""


def piped(command, frame):
    done = subprocess.run(command, input=frame.to_csv(index=False), capture_output=True, text=True, check=True)
    return peers.from_arcs(frame, {tuple(line.split()) for line in done.stdout.splitlines()})


PEERS = {
    "andrey boss, penalty 2": partial(peers.andrey, "boss", lambda_value=2),
    "andrey boss, degenerate": partial(peers.andrey, "boss", score_func="local_score_degen_gauss"),
    "andrey lingam": partial(peers.andrey, "direct_lingam"),
    "resit": partial(piped, [os.environ.get("LINGAM_PYTHON", sys.executable), "-c", RESIT]),
    "tabu cg": partial(piped, [os.environ.get("RSCRIPT", "Rscript"), "-e", TABU]),
}
