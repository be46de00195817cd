"""Render a `Game` with pygame, and handle keyboard input."""

import os

import numpy as np
import pygame
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.io.render.sprites import PALETTE, compute_sprite_indices, render_sprites
from planner.model import Cell, Direction, DoorKind, Tile
from planner.play.game import Game, replace_unprintable

CELL_PIXELS = 16
#: Maximum (width, height) of the viewport, in cells.
MAX_VIEWPORT_SIZE = 80, 45
PLAYER_COLOUR = (255, 255, 255)
_STATUS_PANEL_HEIGHT = 56
_MIN_WINDOW_WIDTH = 720
_DIRECTION_BY_KEY = {
    pygame.K_UP: Direction.NORTH,
    pygame.K_RIGHT: Direction.EAST,
    pygame.K_DOWN: Direction.SOUTH,
    pygame.K_LEFT: Direction.WEST,
}


def run_game(game: Game) -> None:
    """Run `game` in a window until the player wins or quits."""
    pygame.display.init()
    pygame.font.init()
    try:
        # Without a display, SDL falls back to a headless driver, which receives no key events.
        if pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get(
            "SDL_VIDEODRIVER"
        ):
            raise PlanError("cannot open a window: no display is available")
        window = GameWindow(game)
        pygame.key.set_repeat(170, 45)
        window.draw_frame()
        while True:
            # Use a timeout, because Python handles Ctrl-C only after `wait` returns.
            event = pygame.event.wait(100)
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.KEYDOWN:
                if game.has_won or event.key == pygame.K_ESCAPE:
                    return
                if event.key in _DIRECTION_BY_KEY:
                    game.move_player(_DIRECTION_BY_KEY[event.key])
                elif event.key == pygame.K_SPACE:
                    game.climb_stairs()
                if game.has_won:
                    # Disable key repeat, or the held key would close the window.
                    pygame.key.set_repeat()
            # Skip the frame while key events are queued: key repeat can be faster than drawing.
            if event.type != pygame.NOEVENT and not pygame.event.peek(pygame.KEYDOWN):
                window.draw_frame()
    finally:
        pygame.quit()


class GameWindow:
    """A viewport that follows the player, above a two-line status panel."""

    def __init__(self, game: Game) -> None:
        self._game = game
        floors = game.dungeon.floors
        max_width, max_height = MAX_VIEWPORT_SIZE
        self._viewport_width = min(max(level.width for level in floors), max_width)
        self._viewport_height = min(max(level.height for level in floors), max_height)
        window_size = (
            max(self._viewport_width * CELL_PIXELS, _MIN_WINDOW_WIDTH),
            self._viewport_height * CELL_PIXELS + _STATUS_PANEL_HEIGHT,
        )
        self._screen = pygame.display.set_mode(window_size)
        self._font = pygame.Font(None, 24)
        self._sprite_cache_key: tuple[int, ...] = ()
        self._sprite_indices: NDArray[np.uint8]
        pygame.display.set_caption(f"planner, seed {floors[0].seed!a}")

    def get_viewport_origin(self) -> Cell:
        """Return the viewport's top-left cell: centred on the player, clamped to the map."""
        level = self._game.level
        player_x, player_y = self._game.cell
        width, height = self._viewport_width, self._viewport_height
        left = max(min(player_x - width // 2, level.width - width), 0)
        top = max(min(player_y - height // 2, level.height - height), 0)
        return left, top

    def draw_frame(self) -> None:
        """Draw the viewport, the player and the status panel."""
        game, screen = self._game, self._screen
        left, top = self.get_viewport_origin()
        visible_sprites = self._get_sprite_indices()[
            top : top + self._viewport_height, left : left + self._viewport_width
        ]
        map_surface = pygame.surfarray.make_surface(render_sprites(visible_sprites, CELL_PIXELS).T)
        map_surface.set_palette(PALETTE.tolist())
        screen.fill(PALETTE[Tile.WALL].tolist())
        screen.blit(map_surface)
        player_x, player_y = game.cell
        player_center = (player_x - left + 0.5) * CELL_PIXELS, (player_y - top + 0.5) * CELL_PIXELS
        pygame.draw.circle(screen, "black", player_center, CELL_PIXELS / 2)
        pygame.draw.circle(screen, PLAYER_COLOUR, player_center, CELL_PIXELS / 2 - 2)
        key_names = [replace_unprintable(key.name) for key in game.list_held_keys()]
        status = f"Keys: {', '.join(key_names)}. {game.message}" if key_names else game.message
        panel_top = self._viewport_height * CELL_PIXELS
        for line_index, line in enumerate((game.describe_location()[:300], status[-300:])):
            text_surface = self._font.render(line, True, PALETTE[Tile.FLOOR].tolist())
            screen.blit(text_surface, (CELL_PIXELS, panel_top + 4 + 24 * line_index))
        pygame.display.flip()

    def _get_sprite_indices(self) -> NDArray[np.uint8]:
        """Return the sprite index of each cell, cached until the floor or the progress changes.

        Collected keys and opened locks are removed, and undiscovered secret doors become wall.
        """
        game = self._game
        level, current_floor = game.level, game.floor_index
        cache_key = (
            current_floor,
            len(game.collected_keys),
            len(game.opened_locks),
            len(game.discovered_doors),
        )
        if self._sprite_cache_key != cache_key:
            self._sprite_cache_key = cache_key
            key_cells = [key.cell for floor, key in game.collected_keys if floor == current_floor]
            lock_cells = [
                cell
                for floor, lock in game.opened_locks
                if floor == current_floor
                for door in lock.doors
                for cell in door.cells
            ]
            self._sprite_indices = compute_sprite_indices(level)
            indices_without_locks = compute_sprite_indices(level, with_locks=False)
            for x, y in [*key_cells, *lock_cells]:
                self._sprite_indices[y, x] = indices_without_locks[y, x]
            for door in level.all_doors:
                is_secret = door.kind == DoorKind.SECRET
                if is_secret and (current_floor, door) not in game.discovered_doors:
                    door.paint(self._sprite_indices, int(Tile.WALL))
        return self._sprite_indices
