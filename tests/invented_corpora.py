"""Invented corpora of a few lines, laid out as the real ones are."""

import json

IRC_LOG = """\
[10:00] <ada> my wifi drops every hour
[10:00] <bo> anyone know a good editor?
[10:01] <cyd> ada: which card is it?
=== dee has joined #help
[10:01] <eve> ada, try another channel
[10:02] <cyd> bo: nano is fine
[10:02] <bo> thanks cyd
[10:03] <bo> I will try it
"""
# Lines 0 and 1 are context.
IRC_LINKS = [(0, 2), (3, 3), (0, 4), (1, 5), (5, 6), (6, 7)]

PARSED = {
    "edus": [
        {"speaker": "ada", "text": "anyone have wood?"},
        {"speaker": "bo", "text": "no"},
        {"speaker": "cy", "text": "I do"},
        {"speaker": "ada", "text": "great"},
    ],
    "relations": [
        {"x": 0, "y": 1, "type": "QAP"},
        {"x": 0, "y": 2, "type": "Question-answer_pair"},
        {"x": 2, "y": 3, "type": "Acknowledgement"},
    ],
}

GITTER_ROOM = """\
1 [2020-01-01T09:00:00] <ada> the build fails:
error on line 3
//Topic 1
2 [2020-01-01T09:02:00] <bo> ada: clear the cache
--------------------
[2020-01-01 09:01:00] <cy> is there a release today?
[2020-01-01 09:03:00] <dee> tomorrow
--------------------
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def write_irc(folder, name):
    write(folder / f"{name}.ascii.txt", IRC_LOG)
    write(folder / f"{name}.annotation.txt", "".join(f"{parent} {reply} -\n" for parent, reply in IRC_LINKS))


def write_corpora(data):
    """It has nothing of `new-domains` or `channel-two.test`."""
    write_irc(data / "irc/dev", "monday")
    write_irc(data / "irc/test", "tuesday")
    write_irc(data / "irc/channel-two", "channel-two.dev")
    write(data / "gitter/docker.txt", GITTER_ROOM)
    write(
        data / "slack/training.annot",
        "".join(f"T{n // 2} {n * 60} P{n % 3} :  line {n}\r\n" for n in range(9)),
    )
    write(data / "stac/test.json", [{"id": "game", **PARSED}])
    labels = ["-1", "0", "0", "1", "0", "0"]
    write(data / "tiage/anno_test.json", {"1": [[f"turn {n}", label] for n, label in enumerate(labels)]})
    return data
