"""Whether an English message asks for help, and whether a reply gives any."""

import re

from unbraid.text.prose import content_words, prose, sentences


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_SOMEONE = r"(?:any ?(?:one|body|1)|some ?(?:one|body|1))"
_MARKED = re.compile(r"[?？؟][\s!?.)\"']*$")
_UNMARKED_QUESTION = _any_of(
    r"\b(?:how|where) (?:do|does|can|could|would|should) (?:i|we|you|u|one)\b",
    r"^(?:how to|is there|are there|is it possible|can i|should i|do i need|what is the|what'?s the)\b",
    r"^why (?:is|are|does|do|would|can'?t|won'?t|doesn'?t|isn'?t)\b",
    rf"\b(?:can|could|does|do|has|would|will) {_SOMEONE}\b",
    rf"\b{_SOMEONE} (?:here )?(?:knows?|have|got|familiar|tried|using|able)\b",
    rf"\b{_SOMEONE} (?:here )?(?:help|(?:can|could) (?:help|tell))\b",
    r"\bany (?:ideas?|suggestions?|advice|tips|pointers|clues?|help)\b",
    r"\b(?:need|needs|want|use) (?:some |a little )?(?:help|advice|a hand)\b",
    r"\bhelp (?:me|please|pls|plz)\b|\b(?:please|pls|plz) help\b",
    r"\bi(?:'?m| am| was) (?:wondering|looking for)\b|\bi wonder (?:if|how|why|whether)\b",
    r"\bi(?: need|'?d like| would like| want) to know (?:how|if|what|where|why)\b",
)
_TROUBLE = _any_of(
    r"\b(?:i|we) (?:still )?(?:can'?t|cannot|can not|couldn'?t) (?!wait|believe|make it|come|stand|agree)",
    r"\b(?:i|we)(?:'?m|'?ve|'re| am| are| have| keep)? (?:have|having|got|get|getting|seeing) "
    r"(?:\w+ ){0,3}(?:problems?|issues?|trouble|errors?)\b",
    r"\bi(?:'?m| am) (?:trying to|unable to|stuck)\b",
    r"\bmy (?:\S+ ){1,4}(?:(?:doesn'?t|does not|won'?t|isn'?t|is not|stopped) "
    r"(?:work|start|boot|load|connect|open|run)|keeps (?:crash|fail|freez))",
)
_PRESENCE = _any_of(
    rf"^(?:is |are )?(?:there )?(?:{_SOMEONE}|you|u|people|everyone)(?: else| still| guys| all)*"
    r"(?: (?:in|out|on|here|there|around|about|alive|awake|home|online|up|available|active|listening"
    r"|today|tonight|right now|now|at all|this channel|this morning))*\W*$",
    r"\b(?:hear|see|read) (?:me|this)\W*$|^is this (?:thing on|channel (?:dead|alive|active))",
    r"^(?:can|may|could) i ask (?:a|you|some\w*)\b[\w ]{0,20}\W*$",
)
_RHETORICAL = _any_of(
    r"^(?:but |i mean,? )?who (?:knew|knows\W*$|cares|needs|(?:would|could)(?: have|'ve) (?:thought|guessed)"
    r"|doesn'?t|wouldn'?t|even)",
    r"\bwhat could (?:possibly )?go wrong\b|\bwhat'?s not to (?:like|love)\b|\bwhat else is new\b",
    r"\bwhat was i thinking\b|\bwhat are the (?:odds|chances)\W*$|^guess (?:what|who)\b",
    r"\bhow (?:cool|great|awesome|hard|crazy|nice|sad|weird) (?:is|was|can|could) (?:that|this|it)\b",
    r"^(?:isn'?t|aren'?t|ain'?t|wasn'?t) (?:\w+ ){1,3}"
    r"(?:great|lovely|nice|fun|amazing|wonderful|beautiful|awesome|cool|grand|ironic|the best)\b",
    r"\b(?:am i right|amirite|eh|huh|you know|isn'?t it|aren'?t they)\W*$",
    r"^(?:why (?:me|bother|not|oh why|do i (?:even|bother|always)|am i not surprised)|don'?t you just)\b",
    r"^(?:are you|you'?re) (?:kidding|joking|serious)|^(?:can|would) you (?:believe|imagine)\b",
    r"^(?:seriously|wtf|wow|lol|huh|ping|test(?:ing)?)\W*$|^is it (?:friday|the weekend) yet\b",
    r"^how(?:'?s| is| are| r| was| were) (?:you|u|ya|it going|things|life|every\w+|y'?all"
    r"|(?:your|the) (?:day|weekend|holiday))\b(?:\W+\w+){0,2}\W*$|^what'?s (?:up|new)\W*$",
)
_SYMPATHY = _any_of(
    r"^(?:yeah|yep|yes|ugh)?\W*(?:same|ditto|me too|me neither|following|subscribing|bump)\b(?! the)",
    r"^\W*\+1\b|\bsame (?:here|problem|issue|error|question|thing|boat)\b",
    r"\b(?:i|we)(?:'?m|'?d|'?ve|'re| am| would)? (?:also )?(?:have|having|get|getting|see|seeing|hit|hitting)"
    r" (?:this|that|it)(?: \w+)? (?:too|as well)\b",
    r"\b(?:like|love|want) to know\b|\b(?:also|too) (?:wondering|interested|curious)\b",
    r"^(?:good|great) question\W*$",
    r"\b(?:no (?:idea|clue)|not sure|dunno|(?:don'?t|do not) know)(?:\W+sorry)?\W*$",
)
_REMEDY = _any_of(
    r"\b(?:try|fix(?:ed|es)|solved|workaround|worked|helped|turn(?:s|ed) out)\b",
    r"\byou (?:can|need|should|have to)\b",
)
_SUGGESTION = _any_of(r"\b(?:tried|try|(?:how|what) about|why not|why don'?t you|maybe|perhaps)\b")
_CHATTER = _any_of(
    r"^(?:\W|lol|ha(?:ha)++|heh|hm++|wow|ouch|ugh|oh|thanks|welcome|good luck|weird|odd|strange)*+$",
    r"\bjust ask\b|^(?:go ahead|ask away|shoot)\W*$|^welcome\b",
)
_SOLVED = _any_of(
    r"\b(?:never ?mind|nvm)\b|^(?:i |ah,? )?(?:just )?(?:solved|fixed|sorted|found) it\b|^solved\b",
    r"^(?:i |ah,? )?(?:just )?(?:figured|worked) it out\b",
)
_LINK_OR_CODE = re.compile(r"https?://|```")


def is_request(text: str) -> bool:
    """It asks something with a subject, or reports the writer's own trouble."""
    meant = [part for part in sentences(text) if not (_PRESENCE.search(part) or _RHETORICAL.search(part))]
    if not any(map(content_words, meant)) and not (meant and _LINK_OR_CODE.search(text)):
        return False
    return any(_MARKED.search(s) or _UNMARKED_QUESTION.search(s) or _TROUBLE.search(s) for s in meant)


def is_answer(text: str, asker: str | None) -> bool:
    """It is more than sympathy, chatter or a question back."""
    parts = sentences(text, {asker.casefold()} if asker else ())
    if any(_SYMPATHY.search(part) for part in parts) or text.lstrip().startswith("+1"):
        return bool(_REMEDY.search(prose(text)))
    if _LINK_OR_CODE.search(text):
        return True
    parts = [part for part in parts if part.casefold().strip("@!. ") != (asker or "").casefold()]
    return any(
        _SUGGESTION.search(part) if _MARKED.search(part) else not _CHATTER.search(part) for part in parts
    )


def is_withdrawal(text: str) -> bool:
    return any(_SOLVED.search(part) for part in sentences(text))
