"""`remnant serve`: an SSH server that gives each player the game, in a process of its own."""
