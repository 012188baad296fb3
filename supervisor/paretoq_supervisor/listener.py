"""The API's listening socket."""

import socket
from ipaddress import ip_address

from paretoq_runtime.settings import Settings
from paretoq_specs.errors import SetupError, quote


def listen(settings: Settings) -> socket.socket:
    """Refuses to open a service without keys to anything but this machine, unless told to."""
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not (settings.api_keys or settings.no_auth or ip_address(address[0]).is_loopback):
            raise SetupError(
                f"{quote(settings.host)} is open to other machines; "
                "set PARETOQ_API_KEYS, or pass --no-auth to let anyone in"
            )
        return socket.create_server(address, family=family, backlog=4096)
    except (OSError, UnicodeError) as error:
        raise SetupError(
            f"cannot listen on {quote(settings.host)}, port {settings.port}: {error}; choose another --host or --port"
        ) from None
