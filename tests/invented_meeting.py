"""An allotment society's meeting, as Zoom would caption it."""

import random

ITEMS = {
    "water supply": "the water butts, the standpipe, a leaking hose, the water meter, the water bill",
    "summer fair": "the raffle tickets, the cake stall, a marquee, the summer fair, the bunting",
    "compost delivery": "the compost lorry, a manure heap, the compost bays, the wheelbarrows, the mulch",
}
_LEADS = [
    "Welcome everyone, let's get started. First up, the {}. {}, do you want to give an update?",
    "Anything else on that? Okay, next up is the {}. {}, can you walk us through it?",
    "Any other comments? If not, let's move on to the {}. {}, over to you.",
]
_REMARKS = ["I looked at {} and it was no better than {}.", "We paid more for {} than for {} this year."]
_PACE = 0.4
"""Seconds a word."""


def captions(turns_an_item=8):
    """The WebVTT, and when each item is opened. The chair opens each late in a long turn."""
    rng, cues, opened, now = random.Random(0), [], [], 20.0

    def say(speaker, text):
        nonlocal now
        start, now = now, now + _PACE * len(text.split())
        cues.append(f"{stamp(start)} --> {stamp(now)}\n{speaker}: {text}\n")

    def remarks(things, count):
        return " ".join(rng.choice(_REMARKS).format(*rng.sample(things.split(", "), 2)) for _ in range(count))

    for lead, (item, things), speaker in zip(_LEADS, ITEMS.items(), ["Bo", "Ines", "Tomo"], strict=True):
        opened.append(now)
        say("Orla", lead.format(item, speaker))
        for turn in range(turns_an_item):
            say([speaker, "Pia"][turn % 2], remarks(things, 5))
        say("Orla", remarks(things, 18))
    return "WEBVTT\n\n" + "\n".join(cues), opened


def stamp(seconds):
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}"
