"""Which Host and Origin headers the server accepts.

Any web page can make a browser post to the loopback address, which the Origin reveals. A page can also point its own
name at that address and then read the replies (DNS rebinding), which the Host reveals.
"""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from bidaf_plugin.errors import InputError

ANY = "*"
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Access:
    """The rules of a server that was asked to listen on `name`, and is bound to `address`.

    It accepts `name`, the loopback names and `hosts`, from its own page and from `origins`. Either may hold "*".
    """

    def __init__(self, name: str, address: str, hosts: Iterable[str] = (), origins: Iterable[str] = ()) -> None:
        self._name, self._hosts = name.lower() or address, set(map(_allowed_host, hosts))
        self.origins = list(map(_allowed_origin, origins))
        # On a network, a server may have any number of names that it does not know.
        self._accepts_all = not (is_loopback(address) or self._hosts)

    def fault(self, host: str | None, origin: str | None) -> str | None:
        """Why a request with these headers is refused, or None. Browsers always send a Host."""
        if self._accepts_all:
            return None
        name = _host_name(host or "")
        if host is not None and not (is_loopback(name) or name == self._name or {name, ANY} & self._hosts):
            return f"the host {host!r} is not allowed; start the server with --allow-host to allow it"
        if origin is None or {origin, ANY} & set(self.origins):
            return None
        authority = origin.partition("://")[2]
        # A reverse proxy may replace the Host, while the Origin keeps the public name.
        if authority and (authority == (host or "").lower() or _host_name(authority) in self._hosts):
            return None
        return f"the origin {origin!r} is not allowed; start the server with --allow-origin to allow it"


def is_loopback(name: str) -> bool:
    """Whether only this machine can reach that address or host name."""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


def _host_name(authority: str) -> str:
    """In lower case, and without a port, brackets or a final dot. Empty if `authority` is not a host and a port."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return ""
    return (parts.hostname or "").removesuffix(".") if parts.netloc == authority and "@" not in authority else ""


def _allowed_host(text: str) -> str:
    is_bare_ipv6 = text.count(":") > 1 and "[" not in text and "/" not in text
    name = _host_name(f"[{text}]" if is_bare_ipv6 else text)
    if not name or (ANY in name and name != ANY):
        raise InputError(f"--allow-host {text}: expected a host name such as qa.example.org, or *")
    return name


def _allowed_origin(text: str) -> str:
    """As a browser writes it."""
    if text in (ANY, "null"):  # A page opened from a file has the origin "null".
        return text
    scheme, _, authority = text.lower().removesuffix("/").partition("://")
    if not (scheme and _host_name(authority)) or ANY in authority:
        raise InputError(f"--allow-origin {text}: expected an origin such as http://localhost:3000, with no path, or *")
    return f"{scheme}://{authority.removesuffix(f':{_DEFAULT_PORTS.get(scheme)}')}"
