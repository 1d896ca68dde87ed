"""The schema. Any change here needs a migration; a test compares the two.

Times are seconds since the epoch. Users' free text is kept as JSON, which can hold a NUL on every database.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

NOBODY = ""  # the owner of a hidden study: one that is still being imported, or is being deleted
metadata = MetaData()

studies = Table(
    "studies",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("tags", Text, nullable=False),  # each on a line of its own
    Column("note", JSON, nullable=False),
    Column("definition", LargeBinary, nullable=False),  # the Definition message; the events have it as JSON
    Column("updated", Double, nullable=False),
    Column("created", Double, nullable=False),
    Column("revision", BigInteger, nullable=False),  # that of its latest event
    Column("defined_at", BigInteger, nullable=False),  # the revision of its latest definition
    Column("trial_count", BigInteger, nullable=False),
    Column("spent", BigInteger, nullable=False),
    Column("optimizer_state", JSON, nullable=False),
    Column("residual_count", Integer),  # how many residuals each result has, once one has had any
    Column("claim", Text),  # of the draft that may have rows beyond `trial_count` and `revision`
    Column("claimed_until", Double),
    UniqueConstraint("name", "owner"),
    Index("studies_by_owner", "owner"),
    Index("studies_by_updated", "updated"),
    sqlite_autoincrement=True,
)

trials = Table(
    "trials",
    metadata,
    Column("study", ForeignKey(studies.c.key, ondelete="CASCADE"), primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("revision", BigInteger, nullable=False),  # that of its latest event
    Column("state", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("params", JSON, nullable=False),
    Column("metrics", JSON, nullable=False),
    Column("details", JSON, nullable=False),  # the fields that most trials leave empty
    Column("created", Double, nullable=False),
    Column("ended", Double),
    Column("key", Text),  # the job that it was asked for
    Column("deadline", Double),  # when its lease ends
    Column("tags", Text, nullable=False),  # each on a line of its own
    Column("lease", Double),  # the seconds that its ask named, which apply while the study has no lease
    Column("stops_advised", Integer),  # how many of its latest reports in a row were answered with "stop"
    Index("trials_by_revision", "study", "revision"),
    Index("trials_by_state", "study", "state", "number"),
    sqlite_with_rowid=False,
)

events = Table(
    "events",
    metadata,
    Column("study", ForeignKey(studies.c.key, ondelete="CASCADE"), primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("time", Double, nullable=False),
    Column("who", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("trial", BigInteger),
    Column("change", JSON, nullable=False),  # {"old": {field: value}, "new": {field: value}, "reason": text}
    sqlite_with_rowid=False,
)

reports = Table(
    "reports",
    metadata,
    Column("study", ForeignKey(studies.c.key, ondelete="CASCADE"), primary_key=True),
    Column("trial", BigInteger, primary_key=True),
    Column("step", Double, primary_key=True),
    Column("value", Double, nullable=False),
    sqlite_with_rowid=False,
)

# Results copied from older studies, so that a study does not change or break when they do.
lessons = Table(
    "lessons",
    metadata,
    Column("study", ForeignKey(studies.c.key, ondelete="CASCADE"), primary_key=True),
    Column("results", JSON, nullable=False),  # for each older study, a list of [params, metrics]
)

# The only points that a study may suggest. They are kept apart, since every call reads the definition.
candidates = Table(
    "candidates",
    metadata,
    Column("study", ForeignKey(studies.c.key, ondelete="CASCADE"), primary_key=True),
    Column("content", LargeBinary, nullable=False),  # the Candidates message
)

receipts = Table(
    "receipts",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("outcome", JSON, nullable=False),
    Column("time", Double, nullable=False, index=True),
    sqlite_with_rowid=False,
)

users = Table("users", metadata, Column("name", Text, primary_key=True))

shares = Table(
    "shares",
    metadata,
    Column("study", ForeignKey(studies.c.key, ondelete="CASCADE"), primary_key=True),
    Column("user", Text, primary_key=True, index=True),
    Column("role", Text, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),  # SHA-256 of a secret too random to need a salt
    Column("user", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("study", ForeignKey(studies.c.key, ondelete="CASCADE")),  # the only one that it opens
    Column("role", Text),
    Column("created", Double, nullable=False),
    Column("expires", Double),
    Column("lineage", Text, nullable=False),  # the ids of the tokens that made it and its own, each on a line
)
