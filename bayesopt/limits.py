"""The largest inputs accepted. docs/reference.md lists them for users."""

from bayesopt.errors import InvalidArgument

PARAMETERS = 500
CHOICES = 1_000
OBJECTIVES = 6
METRICS = 50
CONSTRAINTS = 100
COMPARISONS = 2_000  # in one constraint, once its logic is spelt out
CANDIDATES = 1_000_000
CONSTRAINT_LENGTH = 10_000
OLDER_STUDIES = 50
COMPARED_STUDIES = 12  # in one chart
DESCRIPTORS = 1_000_000  # numbers, for one category
RESIDUALS = 10_000
BATCH = 1_000
ADDED_ROWS = 200_000
PREDICTED_POINTS = 10_000
FILE_BYTES = 64 * 2**20
TAGS = 50
ATTRS = 200
NAME_LENGTH = 200
CHOICE_LENGTH = 1_000
NOTE_LENGTH = 10_000
MESSAGE_BYTES = 128 * 2**20
TURN_SECONDS = 10  # for which an ask waits for another process's, before it suggests without seeing that one's points
MAGNITUDE = 1e300  # leaves room to subtract two numbers
TERMS = 10_000  # names, numbers and choices in all of a study's constraints, once their logic is spelt out
CONDITION_VALUES = 100_000  # in the `when` of all parameters


def require(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InvalidArgument(f"{count} {what} is over the limit of {limit}", reason="over_limit")


def require_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InvalidArgument(f"{what} is over the limit of {limit >> 20} MB; send it in parts", reason="over_limit")
