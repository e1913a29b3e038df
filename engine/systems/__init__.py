"""Rules shared by all rulesets, as functions over `FightState`."""
