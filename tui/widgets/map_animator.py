"""Plays the timeline of each action on the map."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial

from attrs import evolve
from textual.timer import Timer
from textual.worker import Worker

from engine.model.entities import EntityId
from engine.model.state import FightState
from tui.animation.flow_control import OutputLink
from tui.animation.timeline import AnimationFrame, Timeline
from tui.session.fight import ActionResult
from tui.session.settings import PACE_SECONDS
from tui.theme.map_cells import MapHighlights, get_threat_mask
from tui.widgets.map_drawing.scene import Figure, MapOverlay, MapScene
from tui.widgets.map_scene_builder import build_fight_map_scene
from tui.widgets.map_view import MapView
lazy from tui.animation.event_animations import build_animation_timeline
lazy from tui.animation.playback import play_animation_timeline
lazy from tui.widgets.map_drawing.animation_overlay import build_animation_overlay
lazy from tui.widgets.map_drawing.banner import render_banner

LABEL_LINGER_SECONDS = 0.6


class MapAnimator:
    """An action's labels stay for `LABEL_LINGER_SECONDS` after it, so that they do not delay the next one.

    `on_finished` is called when a timeline has played to its end. The map keeps the animation's scene until
    `restore_static_map` or `stop`, so that consecutive actions do not repaint the menu's overlays between
    them.
    """

    def __init__(self, map_view: MapView, link: OutputLink, on_finished: Callable[[], object]) -> None:
        self._map_view, self._link, self._finished_callback = map_view, link, on_finished
        self._idle_event = asyncio.Event()
        self._idle_event.set()
        self._lingering_frame = AnimationFrame()
        self._updated_figures: Mapping[EntityId, Figure] = {}
        self._previous_fight: FightState | None = None
        self._worker: Worker[None] | None = None
        self._linger_timer: Timer | None = None

    @property
    def is_playing(self) -> bool:
        return not self._idle_event.is_set()

    @property
    def previous_fight(self) -> FightState | None:
        """The state before the action that is playing, for panels that must not reveal its outcome."""
        return self._previous_fight if self.is_playing else None

    @property
    def _animation_time_scale(self) -> float:
        return PACE_SECONDS[self._map_view.styler.settings.pace] / PACE_SECONDS["normal"]

    async def wait_until_idle(self) -> None:
        await self._idle_event.wait()

    def play_action_animation(self, result: ActionResult, fight: FightState) -> None:
        """Animate `result`, which led to `fight`. At the instant pace, show only its labels."""
        if result.previous_fight is None:
            return
        timeline = build_animation_timeline(
            result.previous_fight, fight, result.events, result.preview.squares
        )
        if not timeline.clips:
            return
        self._cancel_playback()
        if not self._animation_time_scale:
            self._show_final_floating_labels(timeline)
            return
        final_scene = self._build_unhighlighted_map_scene(fight)
        self._updated_figures, self._previous_fight = final_scene.figures, result.previous_fight
        self._map_view.animated_scene = self._build_unhighlighted_map_scene(result.previous_fight)
        self._link.cell_count = self._map_view.app.size.area
        self._idle_event.clear()
        self._worker = self._map_view.run_worker(partial(self._play_timeline, timeline, final_scene))

    def stop(self) -> None:
        """End any animation, and show the screen's own scene at its next repaint."""
        self._cancel_playback()
        self._lingering_frame = AnimationFrame()
        self._map_view.animated_scene, self._map_view.overlay = None, MapOverlay()

    def restore_static_map(self) -> None:
        """Show the screen's own scene at its next repaint, unless a timeline is playing."""
        if not self.is_playing:
            self._map_view.animated_scene = None

    def _build_unhighlighted_map_scene(self, fight: FightState) -> MapScene:
        library = self._map_view.styler.services.options.library
        return build_fight_map_scene(library, fight, MapHighlights(), threat_mask=get_threat_mask(fight))

    def _cancel_playback(self) -> None:
        if self._worker and self.is_playing:
            self._worker.cancel()
            self._idle_event.set()

    async def _play_timeline(self, timeline: Timeline, final_scene: MapScene) -> None:
        await play_animation_timeline(
            timeline, self._show_frame, self._link, time_scale=self._animation_time_scale
        )
        self._map_view.animated_scene = final_scene
        self._idle_event.set()
        self._finished_callback()
        self._show_final_floating_labels(timeline)

    def _show_final_floating_labels(self, timeline: Timeline) -> None:
        final_frame = timeline.build_animation_frame(timeline.duration_seconds)
        if final_frame.labels:
            self._lingering_frame = final_frame
            if self._linger_timer:
                self._linger_timer.stop()
            seconds = LABEL_LINGER_SECONDS * max(1, self._animation_time_scale)
            self._linger_timer = self._map_view.set_timer(seconds, self._clear_floating_labels)
        self._show_frame(AnimationFrame(focus_points=final_frame.focus_points))

    def _clear_floating_labels(self) -> None:
        self._lingering_frame = AnimationFrame()
        if not self.is_playing:
            self._show_frame(AnimationFrame())

    def _show_frame(self, frame: AnimationFrame) -> None:
        view = self._map_view
        if (scene := view.animated_scene or view.scene) is None:
            return
        if not frame.labels:
            labels = self._lingering_frame.labels.items()
            frame = evolve(
                frame, labels={key: label for key, label in labels if key[0] not in frame.positions}
            )
        overlay = build_animation_overlay(frame, scene, self._updated_figures, view.square_size)
        if frame.banner:
            overlay = evolve(overlay, banner=render_banner(view.styler, frame.banner, *view.size))
        view.show_overlay(overlay)
