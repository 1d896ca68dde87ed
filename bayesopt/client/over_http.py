"""One attempt at a call over HTTP."""

import json

import urllib3
from google.protobuf import json_format
from google.protobuf.message import Message

from bayesopt.errors import Error, Unavailable
from bayesopt.wire.calls import CALLS
from bayesopt.wire.status import ERRORS

_FROM_A_PROXY = {429, 502, 503, 504}


class HttpChannel:
    def __init__(self, url: str, ca: str | None) -> None:
        timeout = urllib3.Timeout(connect=10, read=600)
        self._url, self._pool = url, urllib3.PoolManager(maxsize=64, ca_certs=ca, retries=False, timeout=timeout)

    def send(self, request: Message, token: str | None) -> Message:
        call = CALLS[type(request)]
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        url, body = f"{self._url}/v1/{call.name}", json_format.MessageToJson(request, indent=None)
        try:
            reply = self._pool.request("POST", url, body=body, headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(str(error)) from None
        try:
            if reply.status == 200:
                return json_format.Parse(reply.data, call.response(), ignore_unknown_fields=True)
            problem = json.loads(reply.data)
            error_type, message = ERRORS[problem["code"]], problem["message"]
        except (ValueError, KeyError, TypeError, json_format.ParseError):
            error_type = Unavailable if reply.status in _FROM_A_PROXY else Error
            message = f"{self._url} answered with status {reply.status}, and not as bayesopt-server does"
        raise error_type(message)

    def close(self) -> None:
        self._pool.clear()
