"""How a meeting is chaired in English: the phrases that close one item and open the next.

They match the result of `plain`. Stored models depend on `CUES` and their order.
"""

import re

from unbraid.text.languages.english import SPLIT_CLITIC

_FILLER = re.compile(r"\b(?:u+[hm]+|e+r+m?|you know|i guess|i think|maybe|just|kind of|sort of|actually)\b")
_SPOKEN_WORD = re.compile(r"\w+(?:'\w+)?")
_MARKER = r"(?:okay|ok|alright|all right|right|cool|great|awesome|sweet|good|perfect|yeah|so|and|well|but)"
_ITEM = r"(?:agenda )?(?:items?|topics?|things?|points?|subject|section|segment|issue|proposal|update|pr|one)"
_WE = (
    r"(?:let's|let us|lets|we can|we'll|we will|we should|we could|shall we|can we|i'll"
    r"|time to|going to|gonna|like to|wanted to|want to)"
)
_NOW = r"(?: (?:now|then|quickly|probably|briefly|go ahead and))*"
_RAISE = (
    r"(?:discuss|bring up|talk (?:about|through)|chat about|raise|present|go (?:over|through)|cover|review"
    r"|touch (?:on|base)|check in|flag|share|give (?:us )?an? (?:\w+ )?(?:update|overview|report|summary))"
)

_NO_PERSON = r"(?!(?: now)?(?: to)? (?:mr|mrs|ms|dr)\b)"
"""To move on to a person only passes the floor."""

CUES = {
    name: re.compile(rf"\b(?:{pattern})\b{_NO_PERSON}")
    for name, pattern in {
        "next": (
            rf"(?:next|last|first|1st) up|up next|(?:next|last|final|first) (?:\w+ )?(?:agenda )?"
            r"(?:item|topic)|(?:next|last) (?:on|in) (?:the|my|our) (?:agenda|list)|next (?:we"
            r"|i) (?:have|had)"
            rf"|^(?:{_MARKER} |then )*(?:next(?! (?:week|time|call|slide|steps?|year|month))|lastly)"
            r"|last but not least|(?:brings|takes|leads|gets) us to|(?:agenda item|item number|item) \d+"
            r"|order of business|(?:switch|switching|shift|shifting|changing) (?:gears|topics?)"
        ),
        "move": (
            rf"moving (?:right )?(?:on|along|to)|{_WE}{_NOW} (?:move (?:on|along)|(?:move|switch|shift|turn) "
            rf"(?:over )?(?:to|into|onto))|^(?:{_MARKER} |now |then )*(?:on to|onto|turning to)"
        ),
        "turn": (
            rf"(?:let's|let us|we can|shall we|we'll now|like to){_NOW} (?:(?:go|get|jump|dive) "
            r"(?:back |on |right )?(?:to|into)|talk about|discuss|look at|do|hear from|(?:start"
            r"|begin) (?:with|by))"
            r"|kick (?:us |things |it |this )?off|(?:first|1st) off|to (?:get )?start(?:ed)?(?: with| off)?$"
        ),
        "another": (
            rf"(?:the next|the last|final|the first|the 1st|second|third|another|the other|one more) "
            rf"(?:\w+ )?{_ITEM}|on a (?:related|similar|different|separate) note|related to (?:this|that)"
            rf"|we also (?:have|had)|^(?:{_MARKER} )*(?:then|now|finally) (?:we|i|there) ?(?:have|had"
            r"|is|was|'s)"
        ),
        "introduce": (
            rf"(?:wanted|want|wants|would like|i'd like|asked|is here|are here) to(?: \w+ly)? {_RAISE}"
            r"|(?:you|\w+) (?:had|has|posted|added|opened|put) (?:an?|two|three|some|a couple(?: of)?) "
            r"(?:\w+ )?(?:updates?|proposals?|items?|prs?|topics?|presentation)"
        ),
        "handover": (
            r"(?:want to|wanna|like to|can you|could you) (?:\w+ )?(?:give|take|walk|introduce"
            r"|present|kick|start)"
            r"|(?:walk|take|run) us through|take it away|floor is yours|over to you|(?:hand|pass|turn) "
            r"(?:it |things )?over|(?:are you|is \w+) (?:here|on the call|with us)"
        ),
        "present": (
            r"shar(?:e|ing) my screen|see (?:my|the) (?:screen|slides?)|my name is|thanks for having me"
            r"|(?:i'm|i am|i'll be) (?:going to |gonna )?(?:present|presenting|talking about)"
            r"|(?:i can|i'll) give (?:you )?an? (?:\w+ )?(?:update|overview|summary)"
        ),
        "else": (
            r"any ?thing (?:else|more|further)|(?:any|no) (?:other|more|further|final|last) (?:\w+ )?"
            r"(?:questions?|comments?|thoughts?|updates?|points?|items?|concerns?|feedback)"
        ),
        "before": r"before (?:we|i) (?:move|go on|wrap|close|switch)|otherwise we can move|going once",
        "park": (
            r"offline|async|follow up|(?:that's|that is|that was) (?:it|all|everything) (?:for|on|from)"
            r"|that (?:covers|concludes|settles|wraps)|leave (?:it|that) (?:there|at that)"
            r"|motion (?:carries|passes)"
        ),
        "silence": (
            rf"^(?:{_MARKER} )*(?:if not|otherwise|(?:then )?in that case|hearing none"
            r"|if there's nothing)"
        ),
        "agenda": r"agenda",
        "wrap": (
            r"wrap (?:it |things )?up|other business|out of time|(?:all|everything) (?:that )?we had"
            r"|adjourn\w*"
        ),
        "welcome": r"welcome (?:every\w+|all|to|back)|get started|we(?:'re| are) live|to order",
        "later": (
            r"after that|later|then we'll|we'll also|at the end|next (?:week|time|call|meeting|slide"
            r"|steps?)"
        ),
        "settled": r"^(?:okay|ok|alright|all right|cool|great|awesome|sweet|perfect)",
        "thanks": r"thanks?",
    }.items()
}
_OPENS = {"next": 3, "move": 3, "turn": 2, "another": 2, "introduce": 1, "silence": 1}
HONORIFICS = ("Mr", "Mrs", "Ms", "Dr", "Prof", "hon")
"""The full stop after one ends no sentence."""
GREETING = re.compile(r"\b(?:hi|hello|good (?:morning|afternoon|evening))\b")


def plain(sentence: str) -> str:
    """In lower case, without punctuation, hesitations or a word said twice over."""
    spoken = " ".join(_SPOKEN_WORD.findall(SPLIT_CLITIC.sub(r"\1", sentence[:400].lower().replace("’", "'"))))
    words = _FILLER.sub("", spoken).split()
    return " ".join(word for at, word in enumerate(words) if not at or word != words[at - 1])


def opening_strength(sentence: str) -> int:
    """From 0, for a sentence that does not announce an item, to 3."""
    text = plain(sentence)
    return max((weight for name, weight in _OPENS.items() if CUES[name].search(text)), default=0)
