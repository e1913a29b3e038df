"""The `d6` ruleset: Test Chamber, by True_Neutral."""
