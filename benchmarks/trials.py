"""Validation in one trial and across trials, beside nlme, metafor and Surrogate."""

import json
import math
import time

import nbsurr as ns
from tests.support import SHARED

from .timing import in_new_process, print_table, r_seconds, seconds

NLME = """
d <- read.csv({path!r})[c({trial!r}, {treatment!r}, {surrogate!r}, {true!r})]
d <- setNames(na.omit(d), c("unit", "z", "s", "t")); d$z <- as.numeric(d$z == max(d$z))
d <- d[ave(d$z, d$unit, FUN = function(z) length(unique(z))) == 2, ]; d$id <- seq_len(nrow(d))
long <- rbind(transform(d, y = {scale}(s), end = "S"), transform(d, y = {scale}(t), end = "T"))
long <- transform(long[order(long$unit, long$id), ], end = factor(end))
"""
NLME_FIT = """lme(y ~ 0 + end + end:z, long, random = ~ 0 + end + end:z | unit, weights = varIdent(form = ~ 1 | end),
    correlation = corSymm(form = ~ 1 | unit / id),
    control = lmeControl(maxIter = 200, msMaxIter = 200, returnObject = TRUE))"""
METAFOR = """
d <- read.csv({path!r}); k <- nrow(d)
V <- bldiag(lapply(seq_len(k), function(i) with(d[i, ], outer(c(surrogate_se, true_se), c(surrogate_se, true_se)) *
    matrix(c(1, correlation, correlation, 1), 2))))
long <- data.frame(y = c(rbind(d$surrogate_effect, d$true_effect)), end = c("S", "T"), trial = rep(1:k, each = 2))
"""
METAFOR_FIT = 'confint(rma.mv(y, V, mods = ~ 0 + end, random = ~ end | trial, struct = "UN", data = long), rho = 1)'
MILLION = """
import time, nbsurr as ns
columns = dict(trial="trial", treatment="treatment", surrogate="surrogate", true="true")
ns.multi_trial(ns.simulate.many_trials(), **columns).summary()
df, start = ns.simulate.many_trials(500, 2000), time.perf_counter()
ns.multi_trial(df, **columns).summary()
print(time.perf_counter() - start)"""


def cpu(work, repeats=5):
    return seconds(work, repeats, time.process_time)


def reference_sets():
    for name, case in json.loads((SHARED / "reference/trials.json").read_text())["cases"].items():
        path, columns = str(SHARED / "data" / case["file"]), case["columns"]
        arguments = {
            **columns,
            **{role: ns.Continuous(columns[role], log=case["log"]) for role in ("surrogate", "true")},
        }
        yield name, ns.read_table(path), arguments, NLME.format(path=path, **columns, scale="log" * case["log"])


def main():
    rows = []
    for name, df, arguments, setup in reference_sets():
        fit = cpu(lambda df=df, arguments=arguments: ns.multi_trial(df, **arguments).loglik)
        whole = cpu(lambda df=df, arguments=arguments: ns.multi_trial(df, **arguments).summary())
        theirs = r_seconds(setup, NLME_FIT, "nlme")
        rows.append([name, fit, whole, theirs, theirs / fit, theirs / whole])
        if name == "schizo":
            left_out = cpu(lambda df=df, arguments=arguments: ns.multi_trial(df, **arguments).leave_one_out(), 1)
    print_table(["CPU seconds", "fit", "with all intervals", "nlme's fit", "ratio, fit", "ratio, with intervals"], rows)

    path = str(SHARED / "data/sim_aggregate.csv")
    effects = {role: ns.Difference(f"{role}_effect", se=f"{role}_se") for role in ("surrogate", "true")}
    published, armd = ns.read_table(path), ns.read_table(SHARED / "data/armd.csv")
    jobs = {
        "trial_level with its profile interval; metafor": (
            cpu(lambda: ns.trial_level(published, **effects, correlation="correlation").summary()),
            r_seconds(METAFOR.format(path=path), METAFOR_FIT, "metafor"),
        ),
        "single_trial with 500 resamples; Surrogate": (
            cpu(
                lambda: ns.single_trial(
                    armd, treatment="Treat", surrogate="Diff24", true="Diff52", interval="bootstrap", resamples=500
                )
            ),
            r_seconds(
                "data(ARMD)", "Single.Trial.RE.AA(ARMD, Diff24, Diff52, Treat, Pat.ID = Id, Seed = 1)", "Surrogate"
            ),
        ),
    }
    print_table(
        ["CPU seconds", "nbsurr", "peer", "ratio"], [[job, *pair, pair[1] / pair[0]] for job, pair in jobs.items()]
    )

    ovarian, large = ns.read_table(SHARED / "data/ovarian.csv"), ns.simulate.endpoint_trials(trials=30, patients=1667)
    times = {"surrogate": ns.TimeToEvent("Pfs", event="PfsInd"), "true": ns.TimeToEvent("Surv", event="SurvInd")}
    simulated = {role: ns.TimeToEvent(role, event=f"{role}_event") for role in times}
    _, megabytes, million = in_new_process(MILLION)
    print_table(
        ["job", "seconds", "peak MB"],
        [
            ["leave-one-out over 151 units", left_out, math.nan],
            ["a million patients in 500 trials", float(million), megabytes],
            [
                "ovarian, all three copulas",
                cpu(lambda: ns.multi_trial(ovarian, trial="Center", treatment="Treat", **times).summary(), 3),
                math.nan,
            ],
            [
                "50,000 patients in 30 trials, all three copulas",
                cpu(lambda: ns.multi_trial(large, trial="trial", treatment="treatment", **simulated).summary(), 1),
                math.nan,
            ],
        ],
    )


if __name__ == "__main__":
    main()
