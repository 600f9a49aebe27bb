"""Real servers of a directory: WsgiDAV, and Python's own file server."""

import contextlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from cheroot import wsgi
from wsgidav.wsgidav_app import WsgiDAVApp

METHODS = ["GET", "HEAD", "PUT", "DELETE", "MKCOL", "MOVE", "PROPFIND"]
HEADERS = ["Authorization", "Content-Type", "Depth", "Destination", "Overwrite", "Range"]


@contextlib.contextmanager
def webdav_server(directory, users=None):
    """Gives its address. `users` maps names to passwords."""
    accounts = {name: {"password": password} for name, password in (users or {}).items()}
    settings = {
        "provider_mapping": {"/dav": str(directory)},
        "simple_dc": {"user_mapping": {"*": accounts or True}},
        "http_authenticator": {"accept_basic": True, "accept_digest": False, "default_to_digest": False},
        "cors": {"allow_origin": "*", "allow_methods": METHODS, "allow_headers": HEADERS},
        "logging": {"enable": False},
        "verbose": 0,
    }
    server = wsgi.Server(("127.0.0.1", 0), WsgiDAVApp(settings), numthreads=4, shutdown_timeout=0.1)
    server.expiration_interval = 0.02
    server.prepare()
    threading.Thread(target=server.serve, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.bind_addr[1]}/dav"
    finally:
        server.stop()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def file_server(directory):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=directory)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
