"""A server of fixed pages, which records what it is asked."""

from tests.servers import Handler, LoopbackServer


class _Pages(Handler):
    def do_GET(self):
        self.service.requests.append((self.path, self.headers, self.body()))
        page = self.service.pages.get(self.path)
        if isinstance(page, str):
            self.answer(302, headers={"Location": page})
        else:
            self.answer(404 if page is None else 200, page or b"")

    do_POST = do_GET


class PageServer(LoopbackServer):
    """`pages` maps a path to its bytes, or to an address that it redirects to."""

    handler = _Pages

    def __init__(self, pages=None):
        super().__init__()
        self.pages = pages or {}
        self.requests = []
