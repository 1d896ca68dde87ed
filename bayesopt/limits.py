"""The largest inputs accepted. docs/reference.md lists them for users."""

PARAMETERS = 500
CHOICES = 1_000
OBJECTIVES = 1
BATCH = 1_000
ADDED_ROWS = 200_000
PREDICTED_POINTS = 10_000
NAME_LENGTH = 200
CHOICE_LENGTH = 1_000
NOTE_LENGTH = 10_000
MESSAGE_BYTES = 128 * 2**20
MAGNITUDE = 1e300  # leaves room to subtract two numbers
