"""The one table of errors and their status codes."""

from typing import NamedTuple

from bayesopt import errors


class Status(NamedTuple):
    name: str  # gRPC's, and the "code" of an error over HTTP
    http: int


STATUSES: dict[type[errors.Error], Status] = {
    errors.InvalidArgument: Status("INVALID_ARGUMENT", 400),
    errors.Unauthenticated: Status("UNAUTHENTICATED", 401),
    errors.PermissionDenied: Status("PERMISSION_DENIED", 403),
    errors.NotFound: Status("NOT_FOUND", 404),
    errors.AlreadyExists: Status("ALREADY_EXISTS", 409),
    errors.Conflict: Status("FAILED_PRECONDITION", 409),
    errors.Exhausted: Status("OUT_OF_RANGE", 409),
    errors.Unavailable: Status("UNAVAILABLE", 503),
    errors.Error: Status("INTERNAL", 500),
}
ERRORS = {status.name: error for error, status in STATUSES.items()}
