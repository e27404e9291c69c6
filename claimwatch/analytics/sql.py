"""Pieces of SQL that the queries on posts share."""

from datetime import datetime

NAME = "if(author != '', author, author_id)"
WORDING = "wording_hash"
IN_DAYS = "dataset = %(dataset)s AND day BETWEEN %(first)s AND %(last)s"


def seconds(moment: datetime) -> int:
    """For SQL, where a time written out would be read in the server's zone."""
    return int(moment.timestamp())
