"""The ids of the built-in pack of version 0.1.0, by table. `nodes` are the scenes, fights and endings."""

_ID_LISTS = {
    "acts": """
        camp-life milk-run salt-1 salt-2 salt-3 salt-camp
    """,
    "campaigns": """
        grey-salt milk-run
    """,
    "contracts": """
        cull exhibition nest post ransom recall relay scout survey toll
    """,
    "creation": """
        built-in
    """,
    "effects": """
        absorb bind burst dazzle disarm expose extra-attack haul mend mobility rally repel swap taunt veil
    """,
    "encounters": """
        deep-seam first-blood hive-queen hold-the-breach joint-exercise last-job mirror night-mail
        night-shift old-sting qualifier quiet-town ransom rockslide runaway-freight the-final the-pack
        the-rider thin-ice
    """,
    "foes": """
        alpha apathy beowolf beringel boarbatusk bulwark centinel creep cutpurse death-stalker drone
        enforcer geist gloomweaver griffon gunner king-taijitu lancer longspine manticore marksman
        mortar-crab nevermore nuckelavee paladin petra-gigas powderman queen-lancer ravager ringleader sabyr
        seer spider-droid sulfur-fish thornback thug trooper ursa
    """,
    "heroes": """
        alder azure courier edel fallow farmhand flax garnet gentian ibis lazuli lovat marl mauve minnow
        nacre nettle ochre pewter rowan sable smalt solferino sorrel surveyor teal thrift ulex umber wren
        xanthe yarrow
    """,
    "maps": """
        arena-biomes arena-colosseum arena-skyring border-wall cargo-docks dust-mine emerald-ridge
        fallen-city forest-clearing foundry freight-train frozen-lake red-canyon rooftops rope-bridge
        ruined-temple sunken-marsh switchback village-square
    """,
    "nodes": """
        bout-gilt bout-onyx bout-plum bridges curing-floor dab dam-fight delivered depot drill eel-traps
        empty-hammock fair-weather fallow-queue finale-return finale-sea finale-seal first-dance flatcars
        ford-fight gate gentians-block gilt-fight gorge-crossing house-escape how-it-began iron-door
        last-evening last-wall ledge-gigas ledge-mine ledge-road ledge-slide linnets-grave lock-smith
        lower-gallery meet-gilt minnow-fight minnow-talks mr-fallow new-t nine-thousand ochre-after
        old-tooth old-workings onyx-tunnel order-book out-with-the-tide overflow pines plum-stairs
        porter-fight salt-river scattered second-watch shed-fight ships-engine sleepwalking smalts-forge
        smalts-march sol-fight square square-fight tarn-escape tarn-stalker tarn-street the-arithmetic
        the-barge the-barrier the-bell the-bill the-carriage the-cellar the-clear-block the-count the-crowd
        the-cutting the-doctor the-ford the-fuse the-gap the-gorge the-hothead the-landlady the-lock
        the-manifest the-marsh the-microphone the-offer the-other-village the-racks the-staithe the-thaw
        the-way-in the-wedding the-weir three-ways thrift-runs to-your-places toll two-crates weld-bait
        weld-queen weld-search weld-wall what-was-owed who-stands workbench workings-fight would-you wreck
    """,
    "rulebook": """
        d6.actions d6.attack d6.attributes d6.aura d6.aura-break d6.budget d6.combo d6.death d6.dust.carry
        d6.dust.electricity d6.dust.fire d6.dust.gravity d6.dust.hard-light d6.dust.ice d6.dust.load
        d6.dust.spend d6.dust.wind d6.faunus d6.grimm d6.growth d6.heal d6.incapacitate d6.initiative
        d6.leader d6.leap d6.leap.aura d6.milestone d6.move d6.move.aura d6.npc d6.rest d6.roll d6.semblance
        d6.semblance.absorb d6.semblance.disarm d6.semblance.expose d6.semblance.extra-attack
        d6.semblance.mobility d6.stabilize d6.teams d6.transform d6.weapon house.ability house.bonds
        house.contracts house.defeat house.defeats house.falls house.growth house.intents house.objectives
        house.orders house.pairs house.phases house.recruits house.reinforcements house.retreat house.scars
        house.scenery house.scenes house.shop house.statuses house.threat house.traits house.turns
        roc.actions roc.advance roc.advantage roc.attack roc.attack.melee roc.attack.phial roc.attack.ranged
        roc.attack.semblance roc.attack.thrown roc.attack.unarmed roc.attributes roc.boost roc.charge
        roc.check roc.cool roc.cool.crossfire roc.cool.desire roc.cool.lateral roc.cool.pun
        roc.cool.role-play roc.cool.tandem roc.cool.vertical roc.defend roc.defend.counter roc.defend.dodge
        roc.defend.dust roc.defend.parry roc.defend.resist roc.defend.semblance roc.dust.arc
        roc.dust.armor-piercing roc.dust.barrier roc.dust.bleed roc.dust.bramble roc.dust.charm
        roc.dust.chill roc.dust.concussion roc.dust.echo roc.dust.explosive roc.dust.featherweight
        roc.dust.fissure roc.dust.freeze roc.dust.growth roc.dust.horizon roc.dust.incendiary
        roc.dust.kinetic roc.dust.lash roc.dust.neutron roc.dust.nullifier roc.dust.pause roc.dust.rewind
        roc.dust.rust roc.dust.scream roc.dust.star roc.dust.stun roc.dust.warp roc.dust.whirlpool
        roc.empower roc.enemy roc.enemy.fury roc.grapple roc.grapple.drag roc.grapple.hold roc.grapple.ride
        roc.grapple.throw roc.harm roc.infusion roc.initiative roc.move roc.natural-2 roc.natural-20
        roc.range roc.recovery roc.reload roc.semblance roc.skill-check roc.skills roc.slots roc.status
        roc.styles roc.tier roc.tier.cleave roc.tier.collateral roc.tier.confuse roc.tier.cripple
        roc.tier.critical roc.tier.dispatch roc.tier.maximize roc.tier.stagger roc.tier.stun
    """,
    "scenery": """
        bell crane crate dead-tree generator icicles pillar steam-valve
    """,
    "teams": """
        fawn gilt onyx plum rust sage
    """,
    "techniques": """
        got-your-back low-bridge one-two
    """,
    "temperaments": """
        brute cautious cunning elder flyer machine pack protective proud reckless schemer shepherd sniper
        stalker steady thug young
    """,
}
VERSION_0_1_IDS = frozendict({table: frozenset(ids.split()) for table, ids in _ID_LISTS.items()})
