import pytest

import unbraid


@pytest.mark.parametrize(
    ("text", "model", "notices"),
    [
        ("кто-нибудь знает, во сколько открывается библиотека", "lite", 1),
        ("weiß jemand, wann die Bibliothek morgen öffnet", "lite", 1),
        ("does anyone know when the library opens tomorrow", "lite", 0),
        ("weiß jemand, wann die Bibliothek morgen öffnet", "previous", 0),
    ],
)
def test_another_language_is_pointed_out_once(caplog, text, model, notices):
    chat = [{"text": f"{text} {number}"} for number in range(450)]
    assert len(unbraid.analyze(chat, model=model, tasks="threads").messages) == 450
    assert caplog.text.count("--model multilingual") == notices
