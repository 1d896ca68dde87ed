"""The largest inputs accepted. docs/reference.md lists them for users."""

from bayesopt.errors import InvalidArgument

# A study's definition
PARAMETERS = 500
CHOICES = 1_000  # of one parameter
CONDITION_VALUES = 100_000  # in the `when` of all parameters
DESCRIPTORS = 1_000_000  # numbers, for one category
CANDIDATES = 1_000_000
OBJECTIVES = 6
METRICS = 50
CONSTRAINTS = 100
COMPARISONS = 2_000  # in one constraint, once its logic is spelt out
TERMS = 10_000  # names, numbers and choices in all of a study's constraints, once their logic is spelt out
OLDER_STUDIES = 50  # to learn from

# One trial
RESIDUALS = 10_000
TAGS = 50
ATTRS = 200
MAGNITUDE = 1e300  # of any number; leaves room to subtract two

# Text, in characters
NAME_LENGTH = 200
CHOICE_LENGTH = 1_000
NOTE_LENGTH = 10_000
CONSTRAINT_LENGTH = 10_000

# One call
BATCH = 1_000
ADDED_ROWS = 200_000
PREDICTED_POINTS = 10_000
COMPARED_STUDIES = 12  # in one chart
FILE_BYTES = 64 * 2**20
MESSAGE_BYTES = 128 * 2**20
TURN_SECONDS = 10  # that an ask waits for another process's ask, before it suggests without seeing that one's points


def require(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InvalidArgument(f"{count} {what} is over the limit of {limit}", reason="over_limit")


def require_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InvalidArgument(f"{what} is over the limit of {limit >> 20} MB; send it in parts", reason="over_limit")
