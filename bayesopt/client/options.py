"""How to reach a server, apart from its address."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    token: str | None = field(repr=False)
    patience: float  # seconds for which a call waits for a server that has gone away
    ca: str | None  # the path of certificates to trust
    worker_token: str | None = field(default=None, repr=False)  # from a pickle, for when `token` is refused
