"""Pixel art. Each letter is a colour that `pixel_team_picture` assigns, and "." is transparent."""

from attrs import frozen

type Sprite = tuple[str, ...]


def _parse_sprite(rows: str) -> Sprite:
    return tuple(rows.split())


@frozen
class SpriteSet:
    """`hero` faces right. In it, `f` is drawn only for a Faunus, and `b` is a bandage or else hair."""

    hero: Sprite
    fire: Sprite
    grave: Sprite


SMALL_SPRITES = SpriteSet(
    hero=_parse_sprite("""
        w..f..f..
        w..hhhh..
        .whbbbbh.
        .whhsks..
        ..wcsss..
        ..cCeCcs.
        ..ccdddd.
        .lllll.d.
    """),
    fire=_parse_sprite("""
        ...r...
        ...or..
        .r.oo..
        .royor.
        .oyYyo.
        llLlLll
    """),
    grave=_parse_sprite("""
        .ggg..w
        gghgg.w
        ghhhg.w
        gghgg.w
        gghggww
        ggggg.w
    """),
)
LARGE_SPRITES = SpriteSet(
    hero=_parse_sprite("""
        ....f...f.....
        ww..ff.ff.....
        ww..hhhhh.....
        .w.hhhhhhh....
        .w.hbbbbbbh...
        .whhhhsssh....
        ..whhssksk....
        ..whhsssss....
        ...whcsss.....
        ...ccCCCc.....
        ..ccCCeCCc....
        ..ccCCCCccCss.
        ..cccCCCc.....
        ..cccddddddd..
        .llllllll.dd..
        .LllllllL.ddd.
    """),
    fire=_parse_sprite("""
        ...o.......
        .......r...
        .....r.....
        ....rr...o.
        ....ror....
        .r.roor.r..
        ...royorr..
        ..rooyyor..
        .rroyyyoor.
        .royyYYyor.
        ..oyYYYyo..
        .lllLlLlll.
        ggLllgllLgg
    """),
    grave=_parse_sprite("""
        ..........w.
        ..ggggg...w.
        .ggggggg.www
        .ggghggg..w.
        .gghhhgg..w.
        .ggghggg..w.
        .ggghggg..w.
        .ggggggg..w.
        .ggggggg..w.
        gggggggggh.h
    """),
)
DISTANT_GRAVE = _parse_sprite(".g. ghg ggg ggg")
SMALL_MOON = _parse_sprite(".mm.. mm..m mmm.. .mm.m")
LARGE_MOON = _parse_sprite("..mmm..... .mmmm.m... mmmm....m. mmmmm.m... mmmm.....m .mmmmm.m.. ..mmm.....")
