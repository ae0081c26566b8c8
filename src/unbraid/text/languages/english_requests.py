"""English wording that hints at a request, an answer or a solution. The request heads weigh it.

Each pattern searches a message's sentences, in lower case and one a line. Stored models depend on every
detail here: a change needs a new feature version.
"""

import re

TELLING_WORDS = frozenset(
    """
    able advice answer appreciate appreciated awesome bug check confused crash crashes curious docs error
    errors example fail failed failing fails figured fix fixed found guide hint idk issue issues link missing
    needs nvm perfect possible pr problems recommend recommendations review run set solved stuck suggestions
    support trouble ty unable update version wonder worked wrong
    """.split()  # noqa: SIM905
)
"""Beside the common words, these keep their identity in pairs of words."""
SPELLINGS = {"u": "you", "ur": "your", "r": "are", "pls": "please", "plz": "please", "thx": "thanks"}
SPELLINGS |= {"ty": "thanks", "anybody": "anyone", "somebody": "someone", "any1": "anyone", "ya": "yeah"}


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.MULTILINE)


_SOMEONE = r"(?:any ?(?:one|body|1)|some ?(?:one|body|1))"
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
SOLVED = _any_of(
    r"\b(?:never ?mind|nvm)\b|^(?:i |ah,? )?(?:just )?(?:solved|fixed|sorted|found) it\b|^solved\b",
    r"^(?:i |ah,? )?(?:just )?(?:figured|worked) it out\b",
)
BARE_QUESTION = re.compile(
    r"(?:(?:for|with|on|in|like|using) )?(?:what|which|why|where|how)"
    r"(?: (?:for|so|come|exactly|one|kind|error|version|os))?\W*"
)
"""Matches a whole message."""
IDLE_QUESTIONS, UNMARKED_REQUESTS = (_PRESENCE, _RHETORICAL), (_UNMARKED_QUESTION, _TROUBLE)
CUES = (
    _UNMARKED_QUESTION,
    _TROUBLE,
    _PRESENCE,
    _RHETORICAL,
    _SYMPATHY,
    _REMEDY,
    _SUGGESTION,
    _CHATTER,
    SOLVED,
    _any_of(r"^(?:how|what'?s?|why|where'?s?|when|which|who)\b"),
    _any_of(r"^(?:is|are|can|could|do|does|did|has|have|will|would|should|was|isn'?t|doesn'?t)\b"),
    _any_of(r"^(?:\w+ ){0,2}(?:do|does|can|could|should|would|am|did) (?:i|we)\b"),
    _any_of(r"^(?:\w+ ){0,3}(?:do|are|did|have|were) (?:you|u)\b", r"\b(?:you|u) mean\b"),
    _any_of(r"\b(?:can|could|would|will) (?:you|u)\b", r"\b(?:please|pls|plz)\b"),
    _any_of(
        r"\b(?:errors?|exception|traceback|fail(?:s|ed|ing)?|crash\w*|broken?|stuck|bug|issues?|problems?)\b"
    ),
    _any_of(r"(?:\bnot|n'?t|\bstopped) (?:\w+ ){0,2}(?:work|load|start|show|connect|respond|find)"),
    _any_of(r"\bstill\b", r"\bsame (?:error|result|thing)\b", r"\bno luck\b", r"\bnow (?:i|it)\b"),
    _any_of(
        r"\b(?:that|it|this) (?:works|worked|did it|was it|fixed|helps|helped)\b", r"\bworks? now\b|^works\b"
    ),
    _any_of(r"\b(?:got it|makes sense|i see|perfect|awesome|good to know)\b"),
    _any_of(r"\bappreciated?\b", r"\bin advance\b", r"\b(?:take|have) a look\b", r"\b(?:review|feedback)\b"),
    _any_of(r"\b(?:i'?ll|i will|let me|will) (?:check|look|try|see|take)\b"),
    _any_of(r"^(?:yes|yeah|yep|yup|yea|ya|no|nope|nah|sure|correct|not yet)\b"),
    _any_of(r"^(?:just )?(?:use|try|run|check|see|add|set|put|install|go|make|change|look|open|ask|turn)\b"),
    _any_of(r"\bright\?", r"\bno\?", r"^(?:so|wait|oh|really|huh)\b"),
)

ASKS_FOR_REVIEW = re.compile(
    r"(?i)/(?:pull|merge_requests)/\d"
    r"|\b(?:my|this|these|a few|some|\d) (?:\S+ ){0,2}(?:prs?|pull requests?)\b"
)
"""It is about a change of its writer's own. The heads do not read this one."""
