"""A fight that several players share: its authority, its protocol and each player's replica."""
