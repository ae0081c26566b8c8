"""Compare titles blind with those of another installation, on test threads and chapters.

    python benchmarks/title_sheet.py write DATA OTHER_PYTHON FOLDER [SEED]
    python benchmarks/title_sheet.py score FOLDER

`write` gives FOLDER/sheet.txt, with each passage under two shuffled titles, and FOLDER/key.json. The judge
reads only the sheet, and writes FOLDER/verdicts.txt with a line for each passage, such as `12 AB B`: its
number, the titles that say what it is about (`-` for neither), and the better one (`=` for a tie).
"""

import json
import random
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from unbraid.corpora.communities import load_channels
from unbraid.corpora.meetings import load_meetings
from unbraid.text.speech import spoken_sentences

COMMUNITIES = ("eliza", "nous", "hyperdbg", "array-languages", "pyscript")
MEETINGS = {"ethereum": 25, "tc39": 10, "optech": 10, "podcasts": 5}
TITLES = """
import json, sys, unbraid
titles = []
for messages, start, stop in json.load(sys.stdin):
    topics = ["before"] * start + ["judged"] * (stop - start) + ["after"] * (len(messages) - stop)
    records = [unbraid.AnalyzedMessage(**m, thread="", topic=topic) for m, topic in zip(messages, topics)]
    titles += [topic.title for topic in unbraid.Thread("", records).topics if topic.id == "judged"]
print(json.dumps(titles))
"""


def threads(data, rng):
    """Twenty model-labelled threads of three messages or more from each community."""
    for name in COMMUNITIES:
        found = {}
        for log in (log for channel in load_channels(data, name, "test") for log in channel.stretches()):
            for position, thread in sorted(log.threads.items()):
                found.setdefault((log.name, thread), []).append(log.messages[position])
        yield from rng.sample([(each, 0, len(each)) for each in found.values() if len(each) > 2], 20)


def chapters(data, rng):
    """Each as its meeting and its place there, since the rest of a meeting bears on a title."""
    for name, count in MEETINGS.items():
        found = []
        for meeting in load_meetings(data, name, "test"):
            turns = {each.seconds: each.turn for each in spoken_sentences(meeting.messages)}
            edges = [*(turns[start] for start in meeting.starts), len(meeting.messages)]
            found += [(meeting.messages, start, stop) for start, stop in pairwise(edges) if start < stop]
        yield from rng.sample(found, count)


def write(data, other_python, folder, seed="0"):
    rng, folder = random.Random(int(seed)), Path(folder)
    spans = [*threads(Path(data), rng), *chapters(Path(data), rng)]
    fields = ("text", "speaker", "kind", "single_thread")
    given = json.dumps([([{f: getattr(m, f) for f in fields} for m in each], *span) for each, *span in spans])
    ours, theirs = (
        json.loads(subprocess.check_output([python, "-c", TITLES], input=given, text=True))
        for python in (sys.executable, other_python)
    )
    key, sheet = [], []
    for number, passage in enumerate(each[start:stop] for each, start, stop in spans):
        letter, kind = rng.choice("AB"), "chapters" if passage[0].single_thread else "threads"
        key.append([kind, letter])
        # Capitals and full stops would give the source away.
        a, b = (t.lower().rstrip(".") for t in (ours[number], theirs[number])[:: 1 if letter == "A" else -1])
        text = " | ".join(" ".join(m.text.split())[: 700 if kind == "chapters" else 220] for m in passage)
        middle = f" […] {text[len(text) // 2 :][:250]}" if len(text) > 1200 else ""
        sheet.append(f"{number}\nA: {a}\nB: {b}\n{text[:550]}{middle}\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sheet.txt").write_text("\n".join(sheet), encoding="utf-8")
    (folder / "key.json").write_text(json.dumps(key))


def score(folder):
    key, counts = json.loads(Path(folder, "key.json").read_text()), {}
    for number, telling, better in map(str.split, Path(folder, "verdicts.txt").read_text().splitlines()):
        kind, ours = key[int(number)]
        tally = counts.setdefault(kind, Counter())
        tally.update(
            ["passages", "tie" if better == "=" else "ours better" if better == ours else "theirs better"]
        )
        tally.update("ours tell" if letter == ours else "theirs tell" for letter in telling.strip("-"))
    for kind, tally in counts.items():
        print(kind, dict(sorted(tally.items())))


if __name__ == "__main__":
    {"write": write, "score": score}[sys.argv[1]](*sys.argv[2:])
