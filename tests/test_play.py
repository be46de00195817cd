"""Game rules and the pygame window of `planner play`."""

import _thread
import itertools
import sys
import threading

import attrs
import pygame
import pytest

import planner
from planner import Direction, Dungeon
from planner.cli import main
from planner.play import window
from planner.play.game import Game
from tests.sample_level import SAMPLE_LEVEL, SECRET_ROAD, evolve_sample_level
from tests.support import create_row_level

ARROW_KEY_BY_DELTA = {
    (0, -1): pygame.K_UP,
    (1, 0): pygame.K_RIGHT,
    (0, 1): pygame.K_DOWN,
    (-1, 0): pygame.K_LEFT,
}
FLOOR_COLOUR = (228, 217, 188)
WALL_COLOUR = (38, 35, 48)


def _post_key_presses(*key_codes):
    """Queue a key event for each of `key_codes`, followed by Escape."""
    pygame.display.init()
    for key_code in (*key_codes, pygame.K_ESCAPE):
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key_code))


def _iterate_solution_key_codes(level):
    """Yield the arrow key codes that collect each key of `level` and then reach the stairs down."""
    waypoints = [level.stairs_up, *(lock.key for lock in level.locks), level.stairs_down]
    for opened_count, (start, goal) in enumerate(itertools.pairwise(waypoints)):
        closed_doors = [door for lock in level.locks[opened_count:] for door in lock.doors]
        path = planner.path(level, start, goal, closed_doors)
        for (x, y), (next_x, next_y) in itertools.pairwise(path):
            yield ARROW_KEY_BY_DELTA[next_x - x, next_y - y]


def test_play_command_is_won_at_exit_of_last_floor(tmp_path, monkeypatch, capsys):
    dungeon = Dungeon(
        planner.add_locks(level, 3) for level in planner.generate_floors(3, seed=1).floors
    )
    planner.save(dungeon, tmp_path / "a.json")
    _post_key_presses(
        *(key_code for level in dungeon.floors for key_code in _iterate_solution_key_codes(level))
    )
    monkeypatch.setattr(sys, "argv", ["planner", "play", str(tmp_path / "a.json")])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out == "You found the way out.\n"


def test_walls_and_locked_doors_block_player():
    level = create_row_level("gate", "hall")
    level = attrs.evolve(level, locks=(planner.Lock(level.doors[1:], (12, 2), "key 1"),))
    game = Game(Dungeon([level]))
    _post_key_presses(*[pygame.K_LEFT] * 9, *[pygame.K_RIGHT] * 20)
    window.run_game(game)
    assert game.cell == (9, 4)
    assert game.message == "Locked. It needs key 1."
    assert not game.has_won
    assert game.describe_location() == "Floor 1 of 1. In gate, next to hall (east)."


def test_stairs_up_are_climbed_only_with_space_key():
    dungeon = planner.generate_floors(2, seed=1)
    game = Game(dungeon)
    _post_key_presses(
        *_iterate_solution_key_codes(dungeon.floors[0]), pygame.K_LEFT, pygame.K_RIGHT
    )
    window.run_game(game)
    assert game.floor_index == 1
    assert game.cell == dungeon.floors[1].stairs_up
    _post_key_presses(pygame.K_SPACE)
    window.run_game(game)
    assert game.floor_index == 0
    assert game.room == dungeon.floors[0].exit


def test_viewport_follows_player_and_hides_collected_keys():
    level = planner.add_locks(planner.generate(400, 300, seed=1), 2)
    game = Game(Dungeon([level]))
    pygame.init()
    game_window = window.GameWindow(game)

    def get_cell_colour(cell):
        game_window.draw_frame()
        pixel = [
            (coordinate - origin) * window.CELL_PIXELS + window.CELL_PIXELS // 2
            for coordinate, origin in zip(cell, game_window.get_viewport_origin())
        ]
        return tuple(pygame.display.get_surface().get_at(pixel))[:3]

    for room in level.rooms[::40]:
        game.cell = room.center
        assert get_cell_colour(game.cell) == window.PLAYER_COLOUR
    x, y = key_cell = level.locks[0].key
    direction = next(
        direction
        for direction in Direction
        if level.at((x - direction.delta[0], y - direction.delta[1]))
    )
    game.cell = x - direction.delta[0], y - direction.delta[1]
    assert get_cell_colour(key_cell) != FLOOR_COLOUR
    game.move_player(direction)
    game.move_player(direction.opposite)
    assert get_cell_colour(key_cell) == FLOOR_COLOUR
    pygame.quit()


def test_run_game_raises_without_display(monkeypatch):
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    with pytest.raises(planner.PlanError, match="no display"):
        window.run_game(Game(Dungeon([create_row_level("a")])))


def test_ctrl_c_interrupts_game():
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        window.run_game(Game(Dungeon([create_row_level("a")])))


def _try_walk(game, *waypoints):
    """Move along shortest paths through `waypoints`. Return False at the first blocked move."""
    two_way_roads = tuple(attrs.evolve(road, one_way=False) for road in SAMPLE_LEVEL.roads)
    level = attrs.evolve(game.level, roads=two_way_roads)
    for waypoint in waypoints:
        path = planner.path(level, game.cell, waypoint)
        for (x, y), (next_x, next_y) in itertools.pairwise(path):
            game.move_player(Direction((next_x - x, next_y - y)))
            if game.cell != (next_x, next_y):
                return False
    return True


def test_key_is_collected_on_room_entry_and_removed_when_spent():
    game = Game(Dungeon([SAMPLE_LEVEL]))
    assert not _try_walk(game, (14, 2))
    assert _try_walk(game, (12, 10))
    assert [key.name for key in game.list_held_keys()] == ["small"]
    assert _try_walk(game, (12, 2), (14, 2), (12, 2), (14, 2))
    assert game.list_held_keys() == []
    assert _try_walk(game, (16, 11), (12, 12), (12, 2), SAMPLE_LEVEL.stairs_down)
    assert game.has_won


def test_drop_blocks_movement_in_reverse():
    game = Game(Dungeon([evolve_sample_level(locks=())]))
    assert _try_walk(game, (16, 6), (16, 7), (16, 6), (16, 8))
    assert not _try_walk(game, (16, 6))
    assert game.cell == (16, 8)
    assert game.message == "It leads only the other way."


def test_secret_door_is_rendered_as_wall_until_entered():
    game = Game(Dungeon([SAMPLE_LEVEL]))
    pygame.init()
    game_window = window.GameWindow(game)
    x, y = SECRET_ROAD.doors[0].cell

    def get_door_colour():
        game_window.draw_frame()
        return pygame.display.get_surface().get_at(((x + 0.5) * 16, (y + 0.5) * 16))

    assert get_door_colour() == WALL_COLOUR
    assert game.describe_location().count("hall") == 1
    assert _try_walk(game, (x, y), (x - 1, y))
    assert get_door_colour() != WALL_COLOUR
    assert game.describe_location().count("hall") == 2
    pygame.quit()
