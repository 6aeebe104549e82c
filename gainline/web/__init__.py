"""The gateway: pages, graphics and the operator's desk, over HTTP."""
