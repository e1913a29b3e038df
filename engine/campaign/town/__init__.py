"""The town: what Lien buys apart from Dust."""
