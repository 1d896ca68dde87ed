"""Client and Study, over gRPC, HTTP or the service in process."""

from bayesopt.client.client import Client, connect, maximize, minimize
from bayesopt.client.study import Study

__all__ = ["Client", "Study", "connect", "maximize", "minimize"]
