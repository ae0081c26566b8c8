"""How English leads up to a subject, and what a title can leave out."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


JOINERS = frozenset(("of", "for", "on", "in", "with", "to", "and", "the", "a", "about", "between", "from"))
ARTICLES = frozenset(
    ("the", "a", "an", "this", "that", "these", "those", "some", "our", "your", "their", "my")
)

_I_AM = r"(?:i'?m|i am|i was|(?:i've |i have |i )?been|we're|we are|we've been)"
_ANYONE = r"(?:any|some) ?(?:one|body)(?: here)?"
LEAD_IN = _any_of(
    r"(?:i )?(?:don'?t know|not sure) if this is the right \w+,? but ",
    r"(?:i )?(?:just )?wanted to (?:ask,|(?:share|say|mention|flag|let you (?:all )?know) that) ",
    r"(?:community|devs|developers|chat|friends|fam|y'all|sorry|hey), ?",
    r"(?:with regard to|regarding|to whom it \w+ concern|as far as i (?:can \w+|know)|out of curiosity),? ",
    r"(?:it'?s worth noting that|i (?:just )?(?:notice|reali[sz]e)d?(?: that)?|the question is,?) ",
    r"(?:i'?d |i )?(?:would )?love (?:some )?(?:eyes|feedback) on ",
    r"(?:yeah|yea|yes|yep|no|nope|ok(?:ay)?|oh|ah|hmm+|well|so|and|but|also|btw|anyway|actually|honestly"
    r"|basically|tbh|imo|fyi|fwiw|lol|haha|wow|damn|man|bros?|guys|folks|team|all|everyone|now|ideally"
    r"|please|pls|gm|ser|sir|hola)"
    r"(?:[,.!:]+ ?| (?=(?:i|we|it|is|are|can|do|does|how|what|why|the|any\w*|so|but|if|there)\b))",
    r"(?:but|also|btw|anyway|actually|honestly|yeah|tbh|guys|lol|gm|ngl|augh|ugh|fyi|right now)\b ?",
    r"just (?=\w+(?:ed|ing)\b)",
    r"(?:i have |i've got |got |just )?(?:a |one |another )?(?:\w+ ){0,2}(?:question|noob here|newbie here)"
    r"(?: ?[:,-]| about| as) ",
    rf"(?:{_I_AM} )?(?:just )?(?:wondering|curious|thinking)"
    r"(?: about |, | (?=how|wh|we )| (?:if|whether) (?=any|some))",
    r"i (?:just )?(?:think|guess|believe|mean|feel like|see|found|heard) (?:that )?(?=\w+ \w+ \w)",
    rf"(?:(?:does |do )?{_ANYONE}|do (?:you|u)(?: guys| folks| all)?) (?:happen to )?knows? (?=how|wh)",
    rf"(?:can|could) (?:you|{_ANYONE}) (?:please )?(?:tell me|explain|help me(?: understand)?) (?=how|wh)",
    r"any ideas? (?=how|wh)",
    r"(?:(?:it )?(?:seems|looks) like|it seems(?! to)(?: that)?) (?=\w+ \w+ \w)",
    r"(?:however,?|currently,?|in the meantime,|(?:yo+ )?(?:friends|devs)(?= i | just )|yo+) ",
    r"which (?=(?:fix|add|improve|make|let|allow)e?s )",
    r"just (?:fyi|a heads up)[:,]? ",
    rf"{_I_AM}(?: currently| just| still)? (?=\w+ing\b)",
)
PREAMBLE = _any_of(
    r"^(?:i|we)(?:'ve| have)?(?: just)? (?=(?:\w+ed|made|built|put|wrote|found|got|ran)\b)",
    r"^.{0,50}? (?=(?:pr|pull request|patch) (?:to|that|which|for) )",
    r"^.{0,70}? (?:issue|bug|problem) (?:where|that|in which) ",
    r"^(?:is it possible|is there (?:a|any) way|what'?s the \w+ way|would you be interested) (?:to|in) ",
    r"^(?:it )?would be (?:nice|great|good|cool) (?:to|if) ",
    r"^(?:i|we)(?:'d| would)? (?:like|love|want|need) to ",
    rf"^(?:has|have|does|did) (?:{_ANYONE}|you)(?: else)? (?:\w+ ){{1,3}}into ",
)
"""What a sentence that is too long can begin after."""
OBJECT = _any_of(
    r"(?<!\b(?:that|when|from))(?<!for|n't)(?<!\b(?:if|of|in|to|at|as))(?<=\w) (?:an?|the|any|some) (?=\w)"
)
"""The article of a verb's object, which can be a title by itself."""
PADDING = _any_of(
    r" \([^()]{0,120}\)",
    r" (?:just|really|actually|basically|currently|simply|probably|pretty|quite|very|guys|kinda|entirely"
    r"|a (?:little|bit)(?! of)|of course|for (?:me|now)|right now|at all|here|somehow|also|maybe|perhaps"
    r"|(?:over|in|for) the (?:last|past) (?:few |couple of )?\w+|finally|be able to)\b(?![.'-]\w)",
)
"""What it can do without."""
HEADLINE_GAPS = re.compile(r" (?:an?|the)(?= \w)")
"""And what it loses last, as a headline does."""
SIGN_OFF = _any_of(
    r"[,.\s]{1,3}(?:lo+l|lmao|haha+|xd|tho|though|btw|tbh|imo|thanks|thx|please|pls|guys|bro|sigh|/?cc"
    r"|(?:please |plz |pls )?help(?: please)?(?<!\bto help)(?<!need help)|[:;]-?[)(dp])[.!]{0,3}$"
)
DEPENDENT = _any_of(
    r"(?:it(?! would)|its|it's|that|that's|thats|this (?:is|was|one|looks|seems|can|will)|they|they're|those"
    r"|he|she|e\.g|to|which|because|or|then|if so|otherwise|same|you|you're|your|like|not(?! sure)|no|yes"
    r"|mine|however|instead|in (?:this|that) \w+|let me|here's|here is)\b"
)
"""A sentence that opens so leans on another."""
CONTINUES = _any_of(r"(?:with|for|in|on|to|or|and|of|about|from|when|using)\b")
"""A short message that opens so ends the sentence of the one before."""
STANDS_ALONE = _any_of(
    r"(?:i|we|my|our|the|there|how|what|why|where|when|which|who|is|are|can|could|does|do|did"
    r"|has|have|should|would|here|it|any\w*)\b"
)
"""After a comma, a clause opens so. Anything else is likely to be the rest of a list."""
ASKS = _any_of(
    r"(?:how|what|why|where|(?:is|are) there|(?:can|could|do|does|should|would) (?:i|we|you|any\w*))\b"
)
WAITING = _any_of(r"(?:if|when|after|considering|since|while|although|even|as|for|in)\b")
STATES_SUBJECT = _any_of(
    r"\b(?:errors?|fail\w*|crash\w*|broken|bug|unable|invalid|can't|cannot|(?:not|\w+n'?t) work\w*"
    r"|how (?:to|do|can)|trying to|looking for|working on|struggling|hard time|(?:problems?|keeps?) \w+ing"
    r"|fix(?:es|ed)?|add(?:s|ed)|built|created|opened an?|released?|announc\w+)\b"
)
"""Trouble, a wish or news."""
NAMED_ERROR = re.compile(
    r"\b(?:\w{0,40}(?:Error|Exception)|ERROR|error [A-Z]{1,3}\d{3,5}|fatal|panic): "
    r"(?!\w{0,40}Error: )[`'\"]?[A-Za-z][^\n{]{10,200}"
)
"""As a program reports it, from the innermost name that it gives."""
FAILURE = re.compile(r"\b(?:(?:Failed|Unable) to|Cannot|Could not) [^\n{]{10,200}")
COURTESY = _any_of(
    r"\b(?:thanks?|sorry|apolog\w+|appreciated?|feedback|(?:take|taking|have) a look|(?:for|a|quick) review"
    r"|(?:right|best) (?:place|channel)|a (?:moment|minute)|bump|let me know|my name is|founder|new here"
    r"|happy to|what do you think|(?:any ?one|someone) help|(?:i'm|i am) (?:an?|not an?|new)|i know)\b"
)
"""The sentence is about the asking or the asker, and not about what is asked."""
CLAUSE = re.compile(
    r"[,;:] | [-–—]+ | \(| (?=(?:but|because|so|and (?:i|it|we|then)|which|since|while|although|as it) )"
)
WEAK_CLAUSE = re.compile(
    r" (?=(?:when|if|that|where|and|or|with|without|for|to|using|in|on|from|by|like|after|as) )"
)
POINTS_AT_LINK = _any_of(r"\b(?:this|these|it)\b")
BEFORE_NAME = _any_of(
    r"\b(?:at|about|of|in|on|to|with|from|for|out|is|and|see|run|try|use|using|used|tried|read|merged?"
    r"|install|review|following|like|via|(?:is|does|did|has|can) \w+) $"
)
"""A link that follows is part of the sentence."""

CALLS_BY_NAME = re.compile(
    r"\b(?:(?:[Tt]hanks?(?: you)?(?: a lot)?,?|[Tt]his is|name is|[Hh]ey,?"
    r"|(?:comment|question|hear) from) ([A-Z][a-z]+)[.,!]"
    r"|([A-Z][a-z]+)(?:, (?:do |did |are |can |would |I (?:believe|think) )?you\b|,? (?:on the call|here\?)"
    r"| (?:and I|wanted|said|says|mentioned|asked|posted|put up|put together)\b))"
)
NAMES_ITEM = _any_of(
    r"\b(?:next up|up next|last up|first (?:up|off)|(?:next|last|first|final|other"
    r"|second) (?:agenda |news )?(?:item|topic|one|thing|point)"
    r"|mov(?:e|ing) (?:on|over)(?: to)?|(?:move|turn|turning|shift|switch|go|on|over|us) to"
    r"|(?:get|jump|dive|go) into"
    r"|(?:talk|talked|talking|chat|questions?|comment|ask|asking|remind \w+) about|discuss(?:ing)?|bring up"
    r"|go(?:ing)? (?:over|through)|touch (?:\w+ ){0,3}on|wanted to cover"
    r"|(?:start|begin) with|(?:updates?|check in|else|report|presentation|thoughts|progress"
    r"|comments|follow[ -]?(?:up)?) (?:on|to|for|with)|present(?:ing)?(?: on)?"
    r"|(?:proposal|pr|request) (?:to|for)|(?:we|you|i) (?:also )?(?:have|had)|posted|called|titled)\b"
)
"""What follows is likely to be the name of an item."""
BEFORE_ITEM = ARTICLES | JOINERS | {"is", "was", "then", "here", "so", "today", "quickly", "just", ",", ":"}
"""What may stand between those words and the name."""
BEFORE_VERB = frozenset(
    """
    i we they he she can could should would will must might don't doesn't didn't can't won't let's we'll i'll
    gonna wanna please
    """.split()  # noqa: SIM905
)
BEFORE_INFINITIVE = frozenset(
    ("going", "want", "wanted", "need", "have", "able", "trying", "us", "how", "way")
)
"""After one of these and "to", a verb follows too."""
HESITATION = _any_of(r",? \b(?:u[hm]+|like|you know|i guess|kind of|sort of|yeah)\b,?")
