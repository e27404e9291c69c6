"""Which column of a table holds what, judged by the names in its header."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

OMM = "OMM export"
TWARC_CSV = "twarc CSV"

# For each role, groups of names from the likeliest down. Names are compared in lower case with
# only their letters and digits. Two text or time columns in one group are for the user to settle.
_NAMES = {
    "text": (
        "text fulltext rawcontent content body tweet tweettext tweetcontent posttext postcontent"
        " message messagetext tweets recordtext",
        "140chartext post comment caption selftext snippet hitsentence renderedcontent contents",
    ),
    # Where one of these is filled, the text column holds a shortened copy.
    "whole_text": (
        "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext"
        " retweettext notetweettext extendedtweetfulltext",
    ),
    "time": (
        "timestamputc unixtimestamp createdutc createdatutc datetimeutc",
        "createdat tweetcreatedat postcreatedat recordcreatedat",
        "datetime timestamp created createdtime createdon creationdate datecreated createddate"
        " published publishedat publisheddate datepublished postedat posted postdate posteddate"
        " dateposted postcreated tweetdate tweettime tweetcreated tweettimestamp timestampms",
        "date dateutc dategmt day",
        "time timeutc utc localtime",
    ),
    "clock": ("time timeutc",),
    "id": ("idstr tweetid statusid", "id postid messageid", "uri"),
    "author": (
        "screenname userscreenname authorusername authorhandle userhandle handle userusername"
        " accountacct username author user fromuser fromusername account authorname influencer",
    ),
    "author_id": ("authorid useridstr userid userdid authordid twitterauthorid",),
    "url": ("tweeturl posturl statusurl permalink url link",),
    "platform": ("platform network",),
    "is_repost": ("isretweet isrepost retweeteduserid retweetedtweet retweetedstatus",),
    "kind": ("tweettype posttype engagementtype threadentrytype",),
    "repost_of": (
        "referencedtweetsretweetedid retweetedid retweetedstatusidstr retweetedstatusid"
        " retweetedtweetid retweetstatusid repostof",
    ),
    "reply_to": (
        "referencedtweetsrepliedtoid inreplytostatusidstr inreplytostatusid inreplytotweetid"
        " inreplytoid totweetid toposturi replytostatusid replytosid replyto",
    ),
    "history": ("edithistorytweetids edithistorypostids",),
    "links": ("entitiesurls expandedurls urlsexpandedurl links urls outlinks",),
    "hashtags": ("entitieshashtags hashtags",),
    "likes": (
        "publicmetricslikecount likecount likescount likes favoritecount favorites favouritescount"
        " twitterlikes",
    ),
    "reposts": (
        "publicmetricsretweetcount retweetcount retweetscount retweets repostcount reposts shares"
        " reblogscount twitterretweets",
    ),
    "replies": ("publicmetricsreplycount replycount repliescount replies twitterreplycount",),
}
_GROUPS = {role: [group.split() for group in groups] for role, groups in _NAMES.items()}
_KNOWN = {name for groups in _GROUPS.values() for group in groups for name in group}
# A column, and the one that its tool adds with the same text in full.
_SUPERSEDED = {"text": "fulltext", "140chartext": "fulltext", "content": "rawcontent"}
_PARTS = ("year", "month", "day", "hour", "minute", "second")


class NoPosts(ValueError):
    """The header lacks a column that posts need."""


class Ambiguous(ValueError):
    """The table can be read in more than one way."""

    record: object = ""  # the JSON object, where only that one is in doubt


@dataclass(frozen=True)
class Columns:
    """The positions of a table's columns by role. Of several, the first that is filled counts."""

    names: tuple[str, ...]
    roles: Mapping[str, tuple[int, ...]]
    tool: str = ""  # the exporter, where it has habits of its own
    platform: str = ""  # where the names show it
    in_utc: bool = False
    time_parts: tuple[int, ...] = ()  # year, month, day and so on, where no column has the time

    @cached_property
    def by_rising_rank(self) -> list[tuple[int, str]]:
        return [(i, role) for role, at in self.roles.items() for i in reversed(at)]

    def describe(self) -> dict[str, str]:
        roles = {**self.roles, "time": self.time_parts} if self.time_parts else self.roles
        return {role: ", ".join(self.names[i] for i in at) for role, at in roles.items()}


def simple(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def familiarity(names: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How much a row looks like a header: 0 if it names no text column."""
    found = set(map(simple, names))
    texts = [[simple(chosen["text"])]] if "text" in chosen else _GROUPS["text"]
    if all(map(found.isdisjoint, texts)):
        return 0
    return len(found & _KNOWN.union(map(simple, chosen.values())))


def find_columns(names: Sequence[str], chosen: Mapping[str, str], needs_time: bool) -> Columns:
    """Give each role its columns. `chosen` holds the names that the user gave for some roles."""
    plain = [simple(name) for name in names]
    roles = {role: _best(groups, plain) for role, groups in _GROUPS.items()}
    listing = ", ".join(names)[:400]
    for role, name in chosen.items():
        exact = [i for i, other in enumerate(names) if other == name]
        roles[role] = (exact or _best([[simple(name)]], plain))[:1]
        if not roles[role]:
            raise NoPosts(f"--{role}-column names {name!r}, but the columns are: {listing}")

    shortened = [i for i, name in enumerate(plain) if _SUPERSEDED.get(name) in plain]
    if "text" in chosen:
        shortened, roles["whole_text"] = [], []
    roles["text"] = [i for i in roles["text"] if i not in shortened]
    time = plain[roles["time"][0]] if roles["time"] else ""
    parts = tuple(map(plain.index, takewhile(plain.__contains__, _PARTS)))
    if time == "day" and len(parts) >= 3:
        roles["time"] = []
    else:
        parts = ()
    if "date" not in time and time != "day":
        roles["clock"] = []

    platform = "x" if "tweetid" in plain else ""
    tool = TWARC_CSV if "referencedtweetsretweetedid" in plain else ""
    if "originaltext" in plain and "cid" in plain and "text" not in chosen:
        # twitwi's `text` for Bluesky has the quoted post pasted in, which is not the author's own.
        roles["text"], roles["author"] = (
            [plain.index("originaltext")],
            roles["author"] or roles["author_id"],
        )
    if "140chartext" in plain:
        tool = OMM
        roles["links"], roles["url"] = roles["url"], []  # its `url` is what the post links to

    for role in ("text", "time") if needs_time else ("text",):
        if len(roles[role]) > 1:
            rivals = " and ".join(repr(names[i]) for i in roles[role])
            raise Ambiguous(f"{rivals} could each be the {role}; choose with --{role}-column")
        if not roles[role] and not (role == "time" and (parts or platform)):
            raise NoPosts(f"no {role} column among: {listing}. Name it with --{role}-column")
    if needs_time and time == "localtime" and "time" not in chosen:
        raise Ambiguous("the only times are local; pass --time-column local_time and --timezone")
    roles["text"] = [*roles.pop("whole_text"), *roles["text"], *shortened]
    return Columns(
        tuple(names),
        {role: tuple(at) for role, at in roles.items() if at},
        tool=tool,
        platform="x" if tool else platform,
        in_utc="utc" in time or tool == OMM,
        time_parts=parts,
    )


def _best(groups: list[list[str]], plain: list[str]) -> list[int]:
    for group in groups:
        if found := [i for name in group for i, other in enumerate(plain) if other == name]:
            return found
    return []
