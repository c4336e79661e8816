"""The reference sets with two continuous endpoints."""

import pytest

import nbsurr as ns

CASES = ["armd", "ovarian", "schizo", "sim_trials"]


def load(shared, reference, name):
    case = reference("trials")["cases"][name]
    arguments = dict(case["columns"])
    for role in ("surrogate", "true"):
        arguments[role] = ns.Continuous(arguments[role], log=case["log"])
    return ns.read_table(shared / "data" / case["file"]), arguments, {**case, **case.get("keeping_constant_units", {})}


def digits(expected, number):
    return pytest.approx(expected, rel=5 * 10.0**-number)
