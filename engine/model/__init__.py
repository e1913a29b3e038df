"""The fight state, its components, actions and events, and the ruleset interfaces."""
