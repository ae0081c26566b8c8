"""Fit the weights of archive/search/scoring.py on the dev queries, and show what each signal adds.

python benchmarks/fit_search.py --data DIR
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from unbraid.archive.search.scoring import Signals
from unbraid.archive.search.searcher import Searcher
from unbraid.archive.search.words import Query
from unbraid.archive.store.database import Database
from unbraid.archive.store.filters import Filters
from unbraid.corpora.search_queries import load_queries, load_searched
from unbraid.models.loading import load_model
from unbraid.research.evaluation.usefulness.archive_search import archived


def examples(path, queries):
    """For each query: its first candidates' signals, whether each is right, and its thread."""
    searcher = Searcher()
    with Database(path).reading() as database:
        ids = dict(database.execute("SELECT key, id FROM messages"))
        for query in queries:
            candidates, _ = next(searcher.rounds(database, Query.parse(query.text), Filters()), ([], None))
            right = [any(ids[key] in query.wanted for key in each.shown) for each in candidates]
            signals = np.array([each.signals for each in candidates]).reshape(-1, len(Signals._fields))
            yield signals, np.array(right, dtype=bool), [each.thread for each in candidates]


def fit(cases, used):
    """The softmax over a query's candidates should put its weight on the right ones."""
    cases = [(signals * used, right) for signals, right, _ in cases if right.any()]

    def loss(weights):
        total, gradient = 0.01 * weights @ weights, 0.02 * weights
        for signals, right in cases:
            for sign, rows in ((1, signals), (-1, signals[right])):
                scores = rows @ weights
                total += sign * (norm := logsumexp(scores))
                gradient += sign * np.exp(scores - norm) @ rows
        return total, gradient

    return minimize(loss, used.astype(float), jac=True, method="L-BFGS-B", tol=1e-5).x * used


def rank(case, weights):
    signals, right, threads = case
    best = {}
    for index in np.argsort(-signals @ weights):
        best.setdefault(threads[index], right[index])
    return next((place for place, is_right in enumerate(best.values(), 1) if is_right), np.inf)


def report(by_community):
    trials = {"all signals": np.ones(len(Signals._fields), dtype=bool)}
    trials |= {f"without {name}": np.array(Signals._fields) != name for name in Signals._fields}
    print("Each community scored with weights fitted on the others: first, in five")
    for name, used in trials.items():
        ranks = []
        for held_out, cases in by_community.items():
            weights = fit(
                [case for other in by_community.keys() - {held_out} for case in by_community[other]], used
            )
            ranks += [rank(case, weights) for case in cases]
        print(
            f"{name:24}{100 * np.mean(np.array(ranks) == 1):6.1f}{100 * np.mean(np.array(ranks) <= 5):6.1f}"
        )
    weights = fit([case for cases in by_community.values() for case in cases], trials["all signals"])
    print(Signals(*np.round(weights / weights.sum(), 3).tolist()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    by_community = {}
    for community, queries in load_queries("dev").items():
        with archived(load_searched(arguments.data, community), load_model(arguments.model)) as archive:
            by_community[community] = list(examples(archive.path, queries))
    report(by_community)


if __name__ == "__main__":
    main()
