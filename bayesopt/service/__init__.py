"""Each use case once, whatever the transport."""

from bayesopt.service.service import Service

__all__ = ["Service"]
