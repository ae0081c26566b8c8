import pytest

from unbraid.research.evaluation.llm_excerpts import load_answers, load_excerpts, named_pages


@pytest.mark.parametrize("split", ["dev", "test"])
def test_every_page_has_a_stored_answer_that_fits_it(corpora, split):
    excerpts = load_excerpts(corpora, split)
    answers, _ = load_answers(split, excerpts)
    assert all(page.cleaned(answers[page.prompt.digest]) for _, page in named_pages(excerpts))
