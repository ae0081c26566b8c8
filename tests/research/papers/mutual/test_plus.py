from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
import torch

from unbraid.core.message import Message
from unbraid.metrics.predicting import predict_boundaries
from unbraid.research.papers.mutual.dialogues import embed_privately, load_corpus
from unbraid.research.papers.mutual.plus.model import RECIPE, Learners, PlusModel, PlusSettings
from unbraid.research.papers.mutual.plus.recipe import learn_alone, prepare, teach
from unbraid.research.papers.mutual.plus.segmentation import (
    best_boundaries,
    independent_scores,
    opening_probabilities,
    segment_scores,
)
from unbraid.research.papers.mutual.plus.tasks import Lesson, parent_weights, reply_loss, splice_loss
from unbraid.research.papers.mutual.plus.turns import Turns, group_prior, opening_cues, turn_taking_prior
from unbraid.training.fitting.run import Run


@pytest.mark.parametrize("size", range(1, 9))
def test_segmentation_matches_brute_force(size):
    choices = [list(cuts) for count in range(size) for cuts in combinations(range(1, size), count)]
    for seed in range(5):
        scores = segment_scores(np.random.default_rng(seed).normal(1, 3, size), mean_length=3)
        totals = np.array([sum(scores[a, b - a - 1] for a, b in pairwise([0, *c, size])) for c in choices])
        assert best_boundaries(scores) == choices[totals.argmax()]
        opens = np.array([[at in (0, *cuts) for at in range(size)] for cuts in choices])
        expected = np.exp(totals) @ opens / np.exp(totals).sum()
        np.testing.assert_allclose(opening_probabilities(scores), expected, atol=1e-6)


def likeliest_parents(*turns):
    messages = [Message(text, speaker=speaker) for speaker, text in turns]
    return turn_taking_prior(messages).argmax(axis=0).tolist()[1:]


def test_in_fragments_a_question_collects_answers_and_a_speaker_continues():
    turns = ("Ada", "anyone for lunch?"), ("Bo", "no"), ("Cy", "yes"), ("Cy", "at one")
    assert likeliest_parents(*turns) == [0, 0, 2]


def test_a_full_message_responds_to_someone_else():
    sentence = "this is a message of a good many more than seven words"
    assert likeliest_parents(("Ada", sentence), ("Bo", sentence), ("Bo", sentence)) == [0, 0]
    assert likeliest_parents(("Ada", sentence), ("Bo", sentence), ("Cy", f"Ada: {sentence}")) == [0, 0]


def test_the_group_prior_sends_curt_newcomers_to_the_opening_and_echoes_to_their_source():
    curt = [
        Message(text, speaker=speaker)
        for speaker, text in zip("ABC", ("need wood", "no", "sorry"), strict=True)
    ]
    assert turn_taking_prior(curt)[:, 2].argmax() == 1
    assert (turn_taking_prior(curt) + group_prior(curt))[:, 2].argmax() == 0
    subjects = zip("ABC", ("printer", "keyboard", "printer"), strict=True)
    full = [Message(f"and so it is that we have the {thing}", speaker=speaker) for speaker, thing in subjects]
    assert (turn_taking_prior(full) + group_prior(full))[:, 2].argmax() == 0


def test_advice_goes_to_whoever_opened():
    padding = "and so it is that there was more"
    lines = zip("ABC", ("printer", "keyboard", "you"), strict=True)
    talk = [Message(f"{word} {padding}".replace("more", word), speaker=speaker) for speaker, word in lines]
    added = group_prior(talk, advice=True) - group_prior(talk)
    assert added[0, 2] - added[1, 2] == pytest.approx(2, abs=0.1)


def test_a_new_question_opens_a_topic_but_an_answer_or_a_returned_question_does_not():
    texts = "hi", "hello", "nice day", "where do you work?", "at a bakery. and you?", "at a mill", "good"
    cues = opening_cues([Message(text) for text in texts], np.zeros((7, 4)))
    assert np.flatnonzero(cues[1:] > np.log(RECIPE.topic_length)).tolist() == [2]
    assert opening_cues([Message("one")], np.zeros((1, 4))).shape == (1,)


def test_independent_gaps_are_cut_where_their_odds_favour_it():
    log_odds = np.array([0.0, -1, 2, 0.5, -3])
    assert best_boundaries(independent_scores(log_odds)) == [2, 3]
    found = opening_probabilities(independent_scores(log_odds))[1:]
    np.testing.assert_allclose(found, 1 / (1 + np.exp(-log_odds[1:])), atol=1e-6)


@pytest.mark.parametrize("defaults", [PlusSettings(), RECIPE])
def test_both_learners_learn_and_the_model_finds_the_topics(defaults, data, tmp_path):
    settings = replace(defaults, width=32, solo_steps=40, round_steps=10, learning_rate=1e-2)
    run = Run("mutual-plus", data, tmp_path / "model")
    torch.manual_seed(0)
    model, (_, pools) = PlusModel("plus", Learners(settings), settings), prepare(run, settings)
    lessons = [Lesson(turns) for turns in pools[0].dialogues[:12]]

    def losses():
        splices = splice_loss(model.learners.boundaries, lessons, np.random.default_rng(0))
        return np.array([reply_loss(model.learners.replies, lessons).item(), splices.item()])

    untrained = losses()
    learn_alone(model, pools, run)
    assert (losses() < 0.85 * untrained).all()
    teach(model, pools, run)
    dialogues = load_corpus(data, "doc2dial", "test")
    assert [[at for at in found if at > 1] for found in predict_boundaries(model, dialogues)] == [[3]] * 3
    long = [message for dialogue in dialogues for message in dialogue.messages]
    assert len(model.boundaries(long, 0.2)) < len(model.boundaries(long)) < len(model.boundaries(long, 4))


@pytest.mark.parametrize("mutual", [True, False])
def test_replies_bear_on_topics_only_in_the_mutual_model(data, mutual):
    settings = PlusSettings(width=16, mutual=mutual)
    model = PlusModel("plus", Learners(settings), settings)
    turns = Turns.of(load_corpus(data, "tiage", "test")[0].messages, embed_privately)
    other_links = replace(turns, prior=turns.prior - 5 * (np.arange(6) == 2))
    assert np.array_equal(model.topic_scores(turns), model.topic_scores(other_links)) != mutual


def test_replies_are_learnt_mostly_within_topics(data):
    turns = Turns.of(load_corpus(data, "tiage", "test")[0].messages, embed_privately)
    alone, taught = (parent_weights(Lesson(turns, each)) for each in (None, np.eye(6, dtype=np.float32)[3]))
    np.testing.assert_allclose(taught[3:, 3:], alone[3:, 3:])
    assert (taught[:3, 3:] < alone[:3, 3:] / 5).all()
