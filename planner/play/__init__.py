"""Play a level in a window. `game` implements the rules, and `window` the pygame front end."""
