"""One attempt at a call over HTTP."""

import json
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from google.protobuf.message import Message

from bayesopt.errors import Error, InvalidArgument, Unavailable
from bayesopt.wire.bodies import BINARY
from bayesopt.wire.calls import CALLS
from bayesopt.wire.status import ERRORS

_FROM_A_PROXY = {429, 502, 503, 504}  # statuses of one that is overloaded, or cannot reach the server
_TIMEOUT = urllib3.Timeout(connect=10, read=600)  # seconds; a large import or batch may take minutes
_CONNECTIONS = 64  # kept open, one for each thread that calls at once


class HttpChannel:
    form = BINARY  # several times faster than JSON on long lists

    def __init__(self, url: str, ca: str | None, use_proxy: bool) -> None:
        settings: dict[str, Any] = {"maxsize": _CONNECTIONS, "ca_certs": ca, "retries": False, "timeout": _TIMEOUT}
        proxy = _proxy_for(url) if use_proxy else None
        self._url = url
        self._pool = _proxy_pool(proxy, settings) if proxy else urllib3.PoolManager(**settings)

    def send(self, request: Message, token: str | None) -> Message:
        call = CALLS[type(request)]
        url = f"{self._url}/v1/{call.name}"
        headers = {"Content-Type": self.form.media_type}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        try:
            reply = self._pool.request("POST", url, body=self.form.write(request), headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(str(error)) from None
        if reply.status == 200 and reply.headers.get("Content-Type") == self.form.media_type:
            return self.form.read(call.response, reply.data)
        raise self._error_in(reply)

    def _error_in(self, reply: urllib3.BaseHTTPResponse) -> Error:
        try:
            problem = json.loads(reply.data)
            details = {name: problem.get(name, "") for name in ("field", "reason")}
            return ERRORS[problem["code"]](problem["message"], **details)
        except (ValueError, KeyError, TypeError):
            error_type = Unavailable if reply.status in _FROM_A_PROXY else Error
            return error_type(f"{self._url} answered with status {reply.status}, and not as bayesopt-server does")

    def close(self) -> None:
        self._pool.clear()


def _proxy_for(url: str) -> str | None:
    """By HTTPS_PROXY, HTTP_PROXY and NO_PROXY, or else the system's settings."""
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    return None if not proxy or proxy_bypass(parts.netloc) else proxy


def _proxy_pool(proxy: str, settings: dict[str, Any]) -> urllib3.ProxyManager:
    try:
        url = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        headers = urllib3.make_headers(proxy_basic_auth=unquote(url.auth)) if url.auth else None
        return urllib3.ProxyManager(url._replace(auth=None).url, proxy_headers=headers, **settings)
    except ValueError:  # not echoed, since it may hold a password
        raise InvalidArgument("HTTPS_PROXY or HTTP_PROXY is malformed; expected http://host:port") from None
