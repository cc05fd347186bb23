"""The web page and the HTTP API. Only `serve` is public."""

from hanyeong.server.run import serve

__all__ = ["serve"]
