"""Each method beside its peers: the same test and threshold, trace on, from a DataFrame to a result.

RSCRIPT=Rscript LINGAM_PYTHON=python python tests/benchmarks/speed.py [--large] [METHOD ...]

It needs andrey-core and causal-learn, R with bnlearn, and an interpreter with lingam (which pins its own scipy).
"""

import sys
from functools import cache, partial
from statistics import geometric_mean

import andrey
from timing import LIMIT, bnlearn_seconds, lingam_seconds, seconds, table_of

import causal_nb as cnb

SIZES = [(20, 500), (20, 5000), (100, 500), (100, 5000)]
if "--large" in sys.argv:
    sys.argv.remove("--large")
    SIZES += [(20, 50_000), (100, 50_000), (400, 500), (400, 5000)]


def labelled(table):
    return table.dtypes.iloc[0].kind != "f"


def andrey_pc(table):
    return seconds(andrey.pc, table, alpha=0.05, indep_test="gsq" if labelled(table) else "fisherz", limit=LIMIT)


def andrey_boss(table):
    options = {"categorical": list(table), "max_categories": 100} if labelled(table) else {}
    return seconds(andrey.boss, table, limit=3 * LIMIT, **options)


def andrey_ges(table):
    return seconds(andrey.ges, table, score_func="local_score_BIC" + "_categorical" * labelled(table), limit=LIMIT)


def andrey_lingam(table):
    return seconds(andrey.direct_lingam, table, limit=3 * LIMIT)


def causal_learn(table):
    from causallearn.search.ConstraintBased.PC import pc as causal_learn_pc

    test = "gsq" if labelled(table) else "fisherz"
    return seconds(causal_learn_pc, table.to_numpy(), 0.05, test, show_progress=False, limit=LIMIT)


def hiton_or_pc(table):
    hiton = bnlearn_seconds('si.hiton.pc(data, test = "{test}", alpha = 0.075)', table)
    test = "gsq" if labelled(table) else "fisherz"
    return min(hiton, seconds(andrey.pc, table, alpha=0.075, indep_test=test, limit=hiton))


MMHC = partial(bnlearn_seconds, 'mmhc(data, restrict.args = list(test = "{test}", alpha = 0.05, max.sx = 3))')
IAMB = partial(bnlearn_seconds, 'iamb(data, test = "{test}", alpha = 0.01, undirected = TRUE)')
RESIT = partial(lingam_seconds, "lingam.RESIT(splines).fit(data)")
HSIC = partial(lingam_seconds, "hsic_test_gamma(data[:, 0], data[:, 1])")
BOTH = ("categorical", "linear")
RACES = [  # our method, the models and sizes, and the peer
    ("pc", BOTH, SIZES, "andrey", andrey_pc),
    ("causal-learn", BOTH, SIZES, "causal-learn", causal_learn),  # our PC again, named apart because this race is slow
    ("cln-mb", BOTH, SIZES, "the faster of andrey's PC and si.hiton.pc", hiton_or_pc),
    ("discover", [*BOTH, "non-gaussian"], SIZES, "andrey's BOSS", andrey_boss),
    ("discover", ["non-gaussian"], [(100, 500), (100, 5000)], "andrey's DirectLiNGAM", andrey_lingam),
    ("ges", BOTH, SIZES, "andrey", andrey_ges),
    ("mmhc", BOTH, SIZES, "bnlearn", MMHC),
    ("iamb", BOTH, SIZES, "bnlearn", IAMB),
    ("direct-lingam", ["non-gaussian"], SIZES, "andrey", andrey_lingam),
    ("resit", ["additive"], [(5, 500), (20, 500), (5, 2000)], "lingam", RESIT),
    ("hsic", ["additive"], [(2, 5000)], "lingam", HSIC),
]


@cache
def ours(method, *case):
    table = table_of(*case)
    if method == "hsic":
        return seconds(cnb.ci_test, table, *table, test="hsic")
    return seconds(cnb.discover, table, "pc" if method == "causal-learn" else method, progress=False)


if __name__ == "__main__":
    for model in BOTH:  # so that no race pays for what andrey loads on its first call
        andrey_pc(table_of(model, 5, 500))
    for method, models, sizes, name, peer in RACES:
        for model in models if method in sys.argv or len(sys.argv) == 1 else ():
            ratios = []
            for size in sizes:
                mine, theirs = ours(method, model, *size), peer(table_of(model, *size))
                ratios.append(theirs / mine)
                print(f"  {size[0]} x {size[1]}: {mine:.4f} s against {theirs:.4f} s", flush=True)
            span = f"{min(ratios):.1f} to {max(ratios):.1f}"
            print(f"{method}, {model}, beside {name}: {geometric_mean(ratios):.1f}x ({span})", flush=True)
