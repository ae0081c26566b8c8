"""English: its common words, cues and stemmer.

Stored models depend on `COMMON`, `SPLIT_CLITIC`, `CUES` and `stem`: a change needs a new feature version.
"""

import re
from typing import NamedTuple

COMMON = """
? ! . , ... : ) ( url a about actually after again agree ah all already alright also always am an and
another any anybody anyone anything anyway are as ask at back bad be because been before being best better
both btw but by bye can can't cheers cool could did didn't different do does doesn't doing don't done either
else even ever everyone fine first for from get getting give go going good got great guess guys had haha has
have haven't having he heh hello help her here hey hi him his hm hmm how however i i'd i'll i'm i've idea if
im in instead into is isn't it it's its just know last let let's like lol look looking looks make many may
maybe me mean might more most much must my need never new next nice no nope not nothing now np of off oh ok
okay on one only or other our out over people please probably problem question quite really right said same
say see seems she should so some someone something sorry sounds still such sure take tell than thank thanks
that that's thats the their them then there there's these they thing things think this those though thought
thx time to too tried true try trying u uh um up us use used using very wait want was way we we're welcome
well were what what's when where which while who why will with without won't work working works would wow
yea yeah yep yes yet you you'll you're your yup dont cant doesnt mm mm-hmm gonna kind sort yo morning night
lot bit two
"""
SPLIT_CLITIC = re.compile(r" (n't|'(?:s|m|re|ve|ll|d))\b")
TELLTALE = re.compile(
    r"\b(?:the|and|that|this|it|you|with|have|what|not|but|are|can|how|just|my|if|there|be)\b", re.IGNORECASE
)
"""Words of which most English sentences have one, and other languages' sentences have none."""


class Cue(NamedTuple):
    """A text has the cue if one of its words matches `words`, or if one of `marks` is found in it."""

    words: str = ""
    marks: tuple[str, ...] = ()
    """Each is anchored or opens with a plain character, since any other is many times slower to seek."""


CUES = (
    Cue(marks=(r"\?",)),
    Cue(marks=(r"\?\W*$",)),
    Cue(marks=(r"^(?:(?:so|and|but|ok|hi|hey)\W+)?(?:how|what|why|where|when|who|which)\b",)),
    Cue(marks=(r"^(?:is|are|can|could|do|does|did|has|have|will|would|should)\b",)),
    Cue("(?:any|some)(?:one|body)|guys|everyone"),
    Cue(marks=(r"^(?:hi|hey|hello|hiya|yo|(?:good )?(?:morning|evening))\b",)),
    Cue("thanks?|thx|ty|cheers"),
    Cue("lol|lmao|haha+|hehe*|rofl|xd", (r"[:;=]-?[)(dp](?!\w)", r"[\U0001f300-\U0001faff]")),
    Cue("your?|u"),
    Cue("i|my|me"),
    Cue(marks=(r"^(?:and|but|or|also|so|because|then|which)\b",)),
    Cue(marks=(r"^[!/]\w",)),
    Cue("url"),
    Cue(marks=(r"[`{}=$]", r"/(?<=\w/)\w", r" --?\w")),
    Cue(marks=(r"^(?:\*\w|s/)", r"\*(?<=\w\*)$")),
)
GREETING, SECOND_PERSON, FIRST_PERSON = 5, 8, 9
"""Places in `CUES`."""
RETURNED_QUESTION = re.compile(
    r"(?:\b(?:what|how) about (?:you|yourself|yours)|\band you|[.!,] (?:you|yourself))\W{0,3}\?"
)

FUNCTION_WORDS = frozenset(
    """
    a about actually after again ah all almost already alright also always am an and another any anybody
    anyone anything anyway are aren't around as at away back basically be because been before being bit both
    but by can can't cannot cant come could couldn't did didn't didnt do does doesn't doesnt doing don't done
    dont each either else er even ever every everybody everyone everything example few folks for from get gets
    getting go goes going gonna good got great guess guys had has hasn't have haven't having he he's hello
    help her here hey hi him his hmm how i i'd i'll i'm i've idea ideas if im in instead into is isn't isnt it
    it'll it's its ive just kay kind know knows let let's like little ll lol look lot make many may maybe me
    mean meant might mm mm-hmm more most much must my need no not nothing now of off oh ok okay on once one
    only or other our out over please pls plz point possible pretty probably put question quick quite rather
    re really right said same say saying says see seem seems she should so some somebody someone something
    sorry sort still stuff such sure take talk talking tell than thank thanks that that's thats the their them
    then there there's these they they're thing things think this those though thought three through thx to
    too tried try trying two uh uh-huh um up us use used using ve very wanna want was wasn't way we we'd we'll
    we're we've well were what what's whatever whats when where whether which while who why will with without
    won't wondering wont would wouldn't yeah yep yes yet you you'd you'll you're you've your
    """.split()  # noqa: SIM905
)

PLEASANTRY = re.compile(
    r"(?:(?:hi+|hello+|hey+|hiya|howdy|yo|greetings|(?:good )?(?:morning|afternoon|evening))"
    r"(?: (?:there|all|guys|folks|everyone|everybody|people|team|again))?\b"
    r"|(?:ok(?:ay)?|so|well|um+|uh+|hmm+|oh|also|btw|and|right|sorry)(?=[\s,.])"
    r"|(?:a )?(?:quick|silly|stupid|dumb|noob|newbie) question\b)[\s,.!:;-]*",
    re.IGNORECASE,
)


_ENDINGS = ("ing", "ed", "s")


def stem(word: str) -> str:
    for suffix in _ENDINGS if word.endswith(_ENDINGS) else ():
        if word.endswith(suffix) and len(word) > len(suffix) + 2:
            return word.removesuffix(suffix).removesuffix("e")
    return word.removesuffix("e")


_DERIVED = re.compile(r"(?:ations?|ions?|ments?|ings?|ies|ied|ers?|ed|es|ly|al|[esy])$")


def search_stem(word: str) -> str:
    """A beginning that the word shares with its other forms."""
    root = _DERIVED.sub("", word)
    if len(root) < 3 or (len(root) == 3 and not word.endswith(("s", "ing", "ed"))):
        return word
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] and word.endswith(("ing", "ed")) else root
