"""What English titles are made of, and what they leave out."""

import re

from unbraid.text.languages.english import FUNCTION_WORDS, stem

SMALL_TALK = frozenset(
    """
    afternoon agree agreed amazing anytime appreciate appreciated awesome aww beautiful bro bruh brother
    buddy bye cheers congrats congratulations cool correct damn dang dear dude evening exactly excellent fam
    fine fren frens friend friends gents glad gm gn goodbye goodnight gotcha greetings ha hah haha hahah
    hahaha happy heh hehe heya hiya hm hmmm howdy huh indeed kek lmao lmfao love luck man mate morning nah
    neat ngl nice night nope np nvm omg ooh oof oops perfect rip rofl ser sir sup sweet tho ty tysm welcome
    whoa woah woo wow wtf xd y'all ya yay yea yo yup
    """.split()  # noqa: SIM905
)

_GLUE = """
    able above according across afaik against ago ahead along although among anymore anyways apart behind
    below besides between beyond cause couple cuz down due during earlier enough especially etc except far
    first five four further fwiw fyi gotta hasn't haven't herself himself however idk iirc imho imo inside
    isn't itself kinda later least less likely lots mine myself near neither never nobody none nor often
    onto otherwise ours ourselves outside own per perhaps plus regarding several shall she's shouldn't since
    somehow sometime sometimes somewhat somewhere soon sorta tbh that'd that'll themselves therefore they'd
    they'll they've thus till today together tomorrow tonight toward towards under unless until upon ur
    versus via vs weren't whereas who's whole whom whose within yesterday yours yourself
"""
_VERBS = """
    accept add address allow answer appear apply approach argue ask assume avoid become began begin believe
    bring brought call came care catch caught chat check choose chose clarify come confirm consider continue
    cover create deal decide depend describe discuss drop enable end ensure exist expect explain fall feel
    felt figure find finish follow forget forgot found gave get give given go gone gotten grab handle happen
    hear heard hit hold hop hope imagine implement include increase introduce involve join jump keep kept
    kick knew know known lead learn leave left like live look lose lost made make matter mean mention miss
    move need notice open pass pick play post prefer present propose provide pull push put raise ran reach
    read realize recall receive remain remember remove require respond return run saw say see seem seen send
    sent serve set share show sit sound speak spend spent stand start stay stick stop suggest suppose take
    taken talk tell tend think told took touch try turn understand understood use wait walk want watch went
    wish wonder work worry wrap write written wrote
"""
_VAGUE = """
    ability actual additional advance advice agenda alternative amount annoying answer apologies approach
    area attempt attention available aware bad ball basic benefit best better big bigger blame bother break
    brief broad broke broken build bunch busy careful case certain chance change chat chime choice clear
    close collect comment common community complete concern concrete confused confusing context conversation
    couple course crazy curious current cut day dead decent decision deep definite detail difference
    different difficult direction discussion dumb early easier easy edit effort entire error exact excited
    exciting expert explicit extra eye face fact fair familiar fancy fast favor favorite feature feedback
    feeling final first fit fix flag focus folk forever forward free front fuck fucking full fun game
    general god grateful ground group guy half hand hard head heads heavy hell helpful high higher holy home
    honest hour huge idea important info information initial insane instance interest interesting issue item
    job joke key lack large last late latest level life lift line link list load long longer low lower main
    major meeting mess message method middle mind minor minute mistake moment month name nature necessary
    new newbie next noob normal note number obvious obviously old opinion opportunity option order original
    overall overview part particular past path people period person perspective piece ping place plan plenty
    pointer potential practice previous prior problem process progress project proper proposal purpose
    question quick random rare ready real reason reasonable recent regard related relevant reminder reply
    response rest result review rough sad safe scenario screen second sense separate serious shit short side
    silly similar simple single situation slide slow small smaller smart solution someone's space specific
    spot standard status step story strange strong struggle stuck stupid success suggestion summary super
    support surprise system task team term terrible test thing third thought time tiny tip ton tool topic
    total tough trick tricky trouble true type unsure update useful user usual value version vibe view way
    week weird wild willing wise word world worse worth wrong year
"""
GLUE = FUNCTION_WORDS | SMALL_TALK | frozenset(_GLUE.split())
"""Words that are no part of a phrase that names something."""
VERBS = frozenset(map(stem, _VERBS.split()))
VAGUE = frozenset(map(stem, _VAGUE.split()))
"""Stems that may be part of a name, but could be said of any subject."""
ADVERB = re.compile(r"\w+(?<!supp|fami|semb|noma|nopo)(?<!^rep|^ita|^ral)(?<!^ju)ly")
JOINERS = frozenset(("of", "for", "on", "in", "with", "to", "and", "the", "a", "about", "between", "from"))
ARTICLES = frozenset(
    ("the", "a", "an", "this", "that", "these", "those", "some", "our", "your", "their", "my")
)

LEAD_IN = re.compile(
    r"(?:(?:i )?(?:don'?t know|not sure) if this is the right \w+,? but|(?:i )?wanted to ask,"
    r"|(?:community|devs|chat|friends|fam|y'all|sorry|hey),|with regard to"
    r"|as far as i (?:can \w+|know),?"
    r"|it'?s worth noting that|i (?:have |'ve )?been(?= \w+ing\b)|i (?:notice|reali[sz]e) (?:that )?"
    r"|do (?:you|u) (?:guys |folks |all )?know(?= how| wh)|would love (?:some )?(?:eyes|feedback) on"
    r"|(?:yeah|yea|yes|yep|no|nope|ok(?:ay)?|oh|ah|hmm+|well|so|and|but|also|btw|anyway|actually|honestly"
    r"|basically|tbh|imo|fyi|fwiw|lol|haha|wow|damn|man|bros?|guys|folks|team|all|everyone"
    r"|please|pls|gm|ser|sir)"
    r"(?:[,.!:]+|(?= (?:i|we|it|is|are|can|do|does|how|what|why|the|any\w*|so|but|if|there)\b))"
    r"|(?:but|also|btw|anyway|actually|honestly|yeah|tbh|guys|lol|gm|ngl|augh|ugh|fyi)\b"
    r"|just(?= \w+(?:ed|ing)\b)"
    r"|(?:i have |i've got |got |just )?(?:a |one |another )?(?:quick |small |general "
    r"|random )?question(?:[:,-]| about)"
    r"|(?:i'm |i am |i was |im |just )+(?:wondering|curious)(?: about|,|(?= how| wh)| (?:if"
    r"|whether)(?= any| some))"
    r"|i (?:just )?(?:think|guess|believe|mean|feel like|wonder if|noticed|see|found"
    r"|heard) (?:that )?(?=\w+ \w+ \w)"
    r"|(?:does |do )?(?:any|some) ?(?:one|body)(?: here)? (?:happen to )?knows?(?= how| wh)"
    r"|(?:can|could) (?:you|(?:any|some) ?(?:one|body)) (?:please )?(?:tell me|explain"
    r"|help me(?: understand)?)(?= how| wh)"
    r"|(?:do you know|any ideas?)(?= how| wh)"
    r"|(?:it )?(?:seems|looks) like(?= \w+ \w+ \w)|out of curiosity,?|just (?:fyi|a heads up)[:,]?"
    r"|(?:i'm|i am|im|i've been|we're|we are)(?: currently| just| still)?(?= \w+ing\b))\s*",
    re.IGNORECASE,
)
PADDING = re.compile(
    r" \([^()]{0,80}\)| (?:just|really|actually|basically|currently|simply|probably|pretty"
    r"|quite|very|guys|kinda"
    r"|a (?:little|bit)|of course|for (?:me|now)|right now|at all|here|somehow|also)\b(?!')",
    re.IGNORECASE,
)
"""What a sentence that is too long can do without."""
SIGN_OFF = re.compile(
    r"[,.\s]{1,3}(?:lo+l|lmao|haha+|xd|tho|though|btw|tbh|imo|thanks|thx|please|pls|guys|bro"
    r"|[:;]-?[)(dp])[.!]{0,3}$",
    re.IGNORECASE,
)
DEPENDENT = re.compile(
    r"(?:it|its|it's|that|that's|thats|this (?:is|was|one|looks|seems)|they|they're|those|he"
    r"|she|e\.g|to|which|because|or|then|if so"
    r"|otherwise|same|you|you're|your|like|not|no|yes|thanks?|sorry|let me|here's|here is)\b",
    re.IGNORECASE,
)
"""A sentence that opens so leans on another."""
STANDS_ALONE = re.compile(
    r"(?:i|we|my|our|the|there|how|what|why|where|when|which|who|is|are|can|could|does|do|did"
    r"|has|have|should|would|any\w*)\b",
    re.IGNORECASE,
)
"""After a comma, a clause opens so. Anything else is likely to be the rest of a list."""
WAITING = re.compile(r"(?:if|when|after|since|while|although|even|as|for|in)\b", re.IGNORECASE)
TROUBLE = re.compile(
    r"\b(?:errors?|fail\w*|crash\w*|broken|bug|unable|invalid|can't|cannot|(?:not"
    r"|\w+n'?t) work\w*|how (?:to|do|can)"
    r"|released?|announc\w+)\b",
    re.IGNORECASE,
)
CLAUSE = re.compile(
    r"[,;:] | [-–—]+ | \(| (?=(?:but|because|so|and (?:i|it|we|then)|which|since|while|although|as it) )"
)
WEAK_CLAUSE = re.compile(
    r" (?=(?:when|if|that|where|and|or|with|without|for|to|using|in|on|from|by|like|after|as) )"
)

CALLS_BY_NAME = re.compile(
    r"\b(?:[Tt]hanks?(?: you)?,? ([A-Z]\w+)[.,!]|([A-Z]\w+)(?:, (?:do |did |are |can )?you\b"
    r"| (?:wanted|said|says|mentioned|asked)\b))"
)
NAMES_ITEM = re.compile(
    r"\b(?:next up|up next|last up|first (?:up|off)|(?:next|last|first|final|other"
    r"|second) (?:agenda )?(?:item|topic|one|thing)"
    r"|mov(?:e|ing) (?:on|over)(?: to)?|(?:move|turn|turning|shift|switch|go|on|over|us) to"
    r"|(?:get|jump|dive|go) into"
    r"|(?:talk|talking|chat|questions?|comment) about|discuss(?:ing)?|bring up"
    r"|go(?:ing)? (?:over|through)|touch on"
    r"|(?:start|begin) with|(?:updates?|check in|else|report|presentation|thoughts"
    r"|comments) on|present(?:ing)?(?: on)?"
    r"|(?:proposal|pr|request) (?:to|for)|(?:we|you|i) (?:also )?(?:have|had)|posted|called|titled)\b",
    re.IGNORECASE,
)
"""What follows is likely to be the name of an item."""
