"""The English words that could be said of any subject, and so do not name one."""

import re
from functools import lru_cache

from unbraid.text.languages.english import FUNCTION_WORDS, stem

_SMALL_TALK = """
    afternoon agree agreed ahh alrighty amazing anytime appreciate appreciated augh awesome aww beautiful
    bravo brilliant bro brother bruh buddy bye cheers congrats congratulations cool correct damn dang dear
    dude dunno evening exactly excellent fam fantastic fine fren frens friend friends gents glad gm gmgm gn
    goodbye goodness goodnight gosh gotcha greetings ha hah haha hahah hahaha happy heh hehe heya hiya hm
    hmmm hola howdy huh indeed kek kindly lmao lmfao love lovely luck man mate morning nah neat ngl nice
    night nope np nvm ohh omg oof ooh oops perfect pumped rip rofl ser sigh sir sup sweet thankyou thanx tho
    ty tysm ugh welcome whoa woah wonderful woo wow wowie wtf xd y'all ya yay yea yo yoo yooo yup
"""
_GLUE = """
    1st 2nd 3rd able above according across afaik afterwards against ago ahead ain't alone along alongside
    although altogether among anyhow anymore anyways anywhere apart aren arent aside atm awhile beforehand
    behind below besides between beyond cause cc couldn couldnt couple crosstalk cuz despite didn doesn don
    down due during earlier eight elsewhere enough especially etc everywhere except far first five forth
    four further fwiw fyi gotta hadn't hasn hasn't haven haven't havent hence here's herself hes himself
    how's however hundred idk iirc imho imo inaudible indeed inside ish isn isn't itself kinda later
    laughter least less likely lots meantime meanwhile mine myself near neither never nine nobody non none
    nor nowadays nowhere often ones onto others otherwise ours ourselves outside overall own per perhaps pl
    plus ppl pre ps re regarding regardless rn seven several shall she's shouldn shouldn't shouldnt since
    six somehow sometime sometimes somewhat somewhere soon sorta tbh ten that'd that'll theirs themselves
    there'd there'll therefore theres they'd they'll they've thousand throughout thru thus til till today
    together tomorrow tonight toward towards twice unable under unintelligible unless until upon ur versus
    via vs wasn wasnt weren weren't whatnot whenever where's whereas wherever whichever whilst who'd who's
    whoever whole whom whose within wouldn wouldnt ya'll yall yesterday youre yours yourself yourselves
"""
_VERBS = """
    accept achieve add address adopt agree aim allow announce answer anticipate apologize appear apply
    appreciate approach argue arise arrive ask assume attend avoid base beat became become began begin
    behave believe belong bet bother bought bring brought built buy call came care carry catch caught cause
    celebrate change chat check choose chose chosen clarify collect combine come compare complain conclude
    confirm confuse consider contain continue convince cover create cut deal decide depend describe deserve
    determine die differ dig disagree discover discuss dive doubt drop elaborate enable encounter encourage
    end enjoy ensure enter exist expect experience explain explore express face fall feel fell felt figure
    fill finalize find finish fit fix follow forget forgot found gain gather gave get give given go gone
    gotten grab grow guess handle happen hate hear heard held help highlight hit hold hop hope hurt identify
    ignore imagine implement imply improve include increase indicate inform intend interrupt introduce
    investigate involve join jump keep kept kick knew know known land lead learn leave led left lie like
    listen live look lose lost made make manage matter mean meet mention met miss move need notice occur
    offer open oppose paid participate pass paste pay pick play post prefer prepare present pretend prevent
    proceed produce propose prove provide publish pull pursue push put raise ran reach read realise realize
    recall recap receive recognize recommend refer reflect rely remain remember remind remove repeat
    represent require resolve respond return revisit rid run saw say see seek seem seen send sent serve set
    share shoot show shown sit skip solve sound speak specify spend spent spoke stand start stay stick stop
    struggle stuck submit suck suggest summarize suppose suspect take taken talk teach tell tend think threw
    throw thrown told took touch try turn understand understood use utilize vary visit wait walk want watch
    went win wish won wonder work worry wrap write written wrote
"""
_QUALITIES = """
    acceptable accurate active actual additional afraid alive ambiguous annoying appropriate arbitrary
    available aware awful awkward bad basic best better big boring brief broad broken busy capable careful
    certain cheap clean clear clever close comfortable common complete complex complicated concrete
    confident confusing consistent convenient crazy critical curious dangerous dead decent deep definite
    dependent different difficult direct doable dumb eager early easy effective efficient embarrassing
    enormous entire equal equivalent exact excited exciting expensive explicit extra extreme false familiar
    fancy fast favorite favourite feasible formal free fresh fucking full fun fundamental funny general
    gentle giant grateful hard heavy helpful high holy honest horrible huge ideal identical immediate
    important impossible impressive incorrect independent informal initial insane interested interesting
    intuitive irrelevant keen large last late legit little long low main major massive meaningful minimal
    minor multiple natural necessary negative nervous new next normal noticeable obvious odd old ongoing
    opposite ordinary original outstanding painful particular past pending personal poor popular positive
    powerful practical previous prior problematic proper proud pure quick quiet random rare ready real
    realistic reasonable recent regular related relative relevant responsible robust rough rude sad safe
    scary sensible separate serious short sick significant silly similar simple single slight slow small
    smart smooth solid special specific straight straightforward strange strong stupid substantial
    successful sudden sufficient suitable super surprising technical terrible tiny tired tough tricky
    trivial true typical unclear underlying unexpected unfortunate unique unnecessary unrelated unsure
    upcoming urgent usable useful useless usual valid valuable various weak weird wide wild willing wise
    worse worst worth worthwhile wrong
"""
_VAGUE = """
    ability action addition advance advantage advice agenda agreement alternative amount announcement answer
    apologies approach area aspect assistance assumption attempt attention background ball base basis
    beginning benefit blame bother bottom break broke build bump bunch call case category challenge chance
    change chat chime choice chunk clarification clarity clue collect combination comment community
    comparison concept concern conclusion confused consideration context conversation couple course current
    cut day debate decision description detail difference direction discussion downside edit effect effort
    error evidence experience expert explanation extent eye face fact factor fair favor feature feedback
    feeling final first fit fix flag focus folk forever form forward front fuck future gain game goal god
    ground group guidance guy half hand head heads hell home hour idea impact implication impression
    improvement individual info information insight instance intent intention interest intro issue item job
    joke key knowledge lack land latest level life lift line link list load manner material matter meeting
    mess message method middle mind minute mistake moment month motivation name nature newbie noob note
    number objection offer official opinion opportunity option order outcome overall overview pain part path
    pay people percent period person perspective piece ping place plan plenty point pointer portion position
    possibility potential practice preference presentation primary principle problem process progress
    project proposal purpose question reason recommendation regard reminder reply requirement response rest
    result review role round sake scenario screen second section sense shit side situation slide solution
    space spot standard status step story struggle stuck subject success suggestion summary support surprise
    system task team term test theory thing third thought time tip ton tool top topic total trick trouble
    type understanding update user value version vibe view visit way week word work world year
"""
_EVERYDAY = """
    access account app application april august block bot branch bug channel class client code command
    commit company computer config configuration content contribution contributor control copy core cost
    count customer data date december default design dev developer development device doc document
    documentation element email environment episode event february field file folder format friday function
    functionality github history image implementation input install interface internet introduction january
    july june language layer library limit local log machine maintainer march mechanism member merge mode
    model module monday money network november object october online operation output package page picture
    platform plenary pr process product program protocol public release repo report repository request
    research resource room saturday screenshot script september server service set setting setup site size
    software source spec specification stage state structure sunday technology text thursday tuesday video
    website wednesday weekend
"""


def _inflected(words: str, *endings: str) -> frozenset[str]:
    """Some of these are no English, which does no harm."""
    forms = set(words.split())
    for word in words.split():
        bases = (word, word + word[-1], word.removesuffix("e"), re.sub("y$", "i", word))
        forms.update(base + ending for ending in endings for base in bases[: 1 if ending == "s" else 4])
    return frozenset(forms)


GLUE = FUNCTION_WORDS | frozenset(_SMALL_TALK.split()) | frozenset(_GLUE.split())
"""Words that are no part of a phrase that names something."""
VERBS = _inflected(_VERBS, "s", "es", "ed", "ing")
QUALITIES = _inflected(_QUALITIES, "er", "est")
"""They may begin a name, but not end one."""
VAGUE = _inflected(_VAGUE, "s", "es", "ed", "ing")
"""They may be any part of a name, but not all of it."""
EVERYDAY = _inflected(_EVERYDAY, "s", "es", "ed", "ing")
"""Dates, and things that most work has to do with: they name a subject only by half."""
ADVERB = re.compile(r"\w+(?<!supp|fami|semb|noma|nopo)(?<!^rep|^ita|^ral)(?<!^ju)ly")


@lru_cache(maxsize=16384)
def root(word: str) -> str:
    """The same for the forms of a word in lower case."""
    word = word.removesuffix("'s")
    base = word[:-3] + "y" if word.endswith("ies") else word if word.endswith("ss") else stem(word)
    return base[:-1] if len(base) > 3 and base[-1] == base[-2] and base.isalpha() else base
