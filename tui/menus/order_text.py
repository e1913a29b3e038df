"""The detail line of each `OrderKind` in the orders menu."""

ORDER_DETAILS = frozendict(
    {
        "focus": "They favour one foe until it falls.",
        "protect": "They stay near an ally and attack whoever threatens them.",
        "fall back": "They keep away from foes. Grimm are drawn to their fear.",
        "save dust": "They spend no Dust.",
        "all out": "They spend Dust and Aura freely, and take more risks.",
        "go to": "They move to a square, and then hold it.",
        "hold": "They fight from their square, and do not leave it even for a blast.",
        "objective": "They go to what the objective needs, and stay there.",
    }
)
