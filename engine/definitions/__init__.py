"""What a ruleset registers: its definition, campaign rules and the story schema that they use."""
