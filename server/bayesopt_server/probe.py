"""A health check for containers: exits with 0 if the server at the given address is serving."""

import sys

import grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse


def is_serving(address: str) -> bool:
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        check: grpc.UnaryUnaryMultiCallable[bytes, HealthCheckResponse] = channel.unary_unary(
            "/grpc.health.v1.Health/Check", response_deserializer=HealthCheckResponse.FromString
        )
        try:
            return check(b"", timeout=3).status == HealthCheckResponse.SERVING
        except grpc.RpcError:
            return False


if __name__ == "__main__":
    sys.exit(0 if is_serving(sys.argv[1]) else 1)
