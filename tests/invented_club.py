"""A radio club's chat, for the page and the server. Rules analyse it, so no retraining changes it."""

from datetime import datetime, timedelta

import unbraid
from unbraid.core.message import Message

DESKTOP = {"width": 1280, "height": 720}
PHONE = {"width": 360, "height": 700}
PHONE_ON_ITS_SIDE = {"width": 844, "height": 340}

MARKUP = (
    "see https://example.org/a_(b), [the guide](https://example.org/guide) or [this](javascript:alert(1)) "
    "and run `rigctl -l`\n```sh\necho <b>https://example.org/not-a-link</b>\n```"
)
HELP = {
    "tuning": [
        ("ann", "How do I tune my antenna for the winter?"),
        *[("bo" if n % 2 else "ann", f"reading number {n} looks steady") for n in range(60)],
        ("bo", "the coax looks fine"),
        ("cy", "a wet balun would do it"),
        ("bo", "then dry the balun and seal the coax"),
        ("ann", "so " + "much to say about it, " * 90 + "ferrite"),
        *[("bo" if n % 2 else "ann", f"later reading {n}") for n in range(30)],
    ],
    "software": [("di", "Does anyone know which program can log my contacts?")],
    "links": [("ed", MARKUP), ("ann", "Zażółć gęślą w Łodzi"), ("ليلى", "@Ann Smith مَرْحَبًا بالجميع")],
}


def messages():
    made = []

    def add(channel, day, lines, root=None, **fields):
        for number, (speaker, text) in enumerate(lines):
            time = (datetime(2025, 3, day, 9) + timedelta(minutes=number)).isoformat()
            id = root if root and not number else f"{root or channel}-{number}"
            made.append(
                Message(text, id=id, channel=channel, speaker=speaker, time=time, thread_root=root, **fields)
            )

    for day, (root, lines) in zip((1, 10, 20), HELP.items(), strict=True):
        add("help", day, lines, root)
    add("porch", 15, [("fay", "lovely morning"), ("gus", "it is"), ("hal", "selling a key"), ("fay", "sold")])
    talk = [
        ("chair" if n % 2 else "clerk", f"Item {n // 10} concerns the mast, point {n}.") for n in range(50)
    ]
    add("meeting", 5, talk, single_thread=True)
    return made


def make_archive(path):
    unbraid.index(messages(), path, model=["previous", "evenly-spaced"], tasks="threads,topics")
    return path
