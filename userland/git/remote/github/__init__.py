"""GitHub through its API, which a browser may call, unlike its git endpoints."""
