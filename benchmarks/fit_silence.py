"""Fit the weights in unbraid/questions/silence.py: python benchmarks/fit_silence.py DATA [MODEL]"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from unbraid.answers.requests.finding import find_questions
from unbraid.answers.requests.silence import HORIZON, Signs, read_signs
from unbraid.corpora import load_corpus
from unbraid.models.loading import load_model
from unbraid.research.evaluation.usefulness.questions import has_reply, is_scored
from unbraid.research.evaluation.usefulness.records import predicted_records


def main(data: str, name: str = "default") -> None:
    model, signs, silent = load_model(name), [], []
    for log in load_corpus("irc", Path(data), "train"):
        records = predicted_records(model, log)
        for question in find_questions(records):
            position = int(question.message.id)
            if not question.replies and is_scored(log, position):
                following = records[position - int(records[0].id) + 1 :][:HORIZON]
                signs.append((1, *read_signs(question.message, following)))
                silent.append(not has_reply(log, position))
    inputs, sides = np.array(signs), np.where(silent, 1, -1)

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -sides * (inputs @ weights)).sum() + 0.1 * weights[1:] @ weights[1:]

    bias, *weights = minimize(loss, np.zeros(inputs.shape[1])).x.round(2).tolist()
    print(f"# {len(silent)} questions, {np.mean(silent):.1%} truly without a reply")
    print(f"_BIAS = {bias}\n_WEIGHTS = {Signs(*weights)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
