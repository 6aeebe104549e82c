"""Champion Data and nrl.com: their documents, and a bridge that polls them."""
