"""Game state and movement rules for `planner play`."""

import attrs

from planner.model import Cell, Direction, Door, DoorKind, Dungeon, Key, Level, Lock, Room


@attrs.define
class Game:
    """The state of one player in a dungeon."""

    dungeon: Dungeon
    floor_index: int = 0
    cell: Cell = attrs.Factory(lambda game: game.level.stairs_up, takes_self=True)
    #: The room that the player entered most recently.
    room: Room = attrs.Factory(lambda game: game.level.start, takes_self=True)
    #: These four sets hold (floor index, object) pairs. `collected_keys` includes `spent_keys`.
    collected_keys: set[tuple[int, Key]] = attrs.Factory(set)
    spent_keys: set[tuple[int, Key]] = attrs.Factory(set)
    opened_locks: set[tuple[int, Lock]] = attrs.Factory(set)
    #: The secret doors that the player has entered.
    discovered_doors: set[tuple[int, Door]] = attrs.Factory(set)
    #: The text of the status line.
    message: str = "Find the stairs down. Arrow keys walk, Escape quits."
    has_won: bool = False

    @property
    def level(self) -> Level:
        """The current floor."""
        return self.dungeon.floors[self.floor_index]

    def __attrs_post_init__(self) -> None:
        self._enter_room(self.room)

    def list_held_keys(self) -> list[Key]:
        """Return the collected, unspent keys of the current floor."""
        held_keys = self.collected_keys - self.spent_keys
        return [key for key in self.level.keys if (self.floor_index, key) in held_keys]

    def move_player(self, direction: Direction) -> None:
        """Move one cell in `direction`, unless blocked by terrain, a solid spawn, lock or drop."""
        dx, dy = direction.delta
        level = self.level
        target_cell = self.cell[0] + dx, self.cell[1] + dy
        owner = level.at(target_cell)
        if owner is None or self.has_won:
            return
        if isinstance(owner, Door) and not self._try_enter_door(owner):
            return
        if any(spawn.solid and spawn.cell == target_cell for spawn in level.spawns):
            return
        self.cell = target_cell
        if isinstance(owner, Room) and owner != self.room:
            self._enter_room(owner)
        if target_cell == level.stairs_down:
            self._descend_stairs()

    def climb_stairs(self) -> None:
        """Move to the previous floor, if there is one and the player is on the stairs up."""
        if self.floor_index and self.cell == self.level.stairs_up:
            self.floor_index -= 1
            self.cell = self.level.stairs_down
            self.room = self.level.exit
            self.message = "You climb the stairs."

    def describe_location(self) -> str:
        """Describe the floor, the current room and its neighbours, omitting undiscovered doors."""
        level = self.level
        neighbor_labels = ", ".join(
            f"{self._format_room_label(neighbor)} ({door.direction.name.lower()})"
            for door, neighbor in zip(level.doors_of(self.room), level.neighbors(self.room))
            if door.kind != DoorKind.SECRET or (self.floor_index, door) in self.discovered_doors
        )
        floor_label = f"Floor {self.floor_index + 1} of {len(self.dungeon.floors)}"
        room_label = self._format_room_label(self.room)
        return f"{floor_label}. In {room_label}, next to {neighbor_labels or 'no other room'}."

    def _enter_room(self, room: Room) -> None:
        """Make `room` the current room, and collect its keys."""
        self.room = room
        room_keys = [key for key in self.level.keys if key.cell in room.cells]
        new_keys = [key for key in room_keys if (self.floor_index, key) not in self.collected_keys]
        if new_keys:
            self.collected_keys.update((self.floor_index, key) for key in new_keys)
            key_names = ", ".join(key.name for key in new_keys)
            self.message = f"You pick up {replace_unprintable(key_names)}."

    def _try_enter_door(self, door: Door) -> bool:
        """Return whether the player may enter `door`, opening its locks with the held keys."""
        level = self.level
        road = level.road_of(door)
        if self.cell in door.cells:
            return True
        sharing_doors = level.list_sharing_doors(door)
        upper_doors = [other for other in sharing_doors if other in level.drop_doors]
        if upper_doors and not any(
            self.cell in upper_door.room.cells and upper_door.drop != "in"
            for upper_door in upper_doors
        ):
            self.message = "It leads only the other way."
            return False
        # Check a one-way road's lock at its upper door, so that the player cannot be trapped
        # between the two doors.
        one_way_doors = road.doors if road and road.one_way else ()
        is_from_below = bool(one_way_doors) and not upper_doors
        for lock in filter(None, map(level.lock_of, (*sharing_doors, *one_way_doors))):
            is_open = (self.floor_index, lock) in self.opened_locks
            if not is_open and not self._try_open_lock(lock, is_from_below):
                return False
        self.discovered_doors.update(
            (self.floor_index, other) for other in sharing_doors if other.kind == DoorKind.SECRET
        )
        return True

    def _try_open_lock(self, lock: Lock, is_from_below: bool) -> bool:
        """Open `lock` with a held key, preferring a reusable one. Return whether it opened."""
        if is_from_below:
            self.message = "It opens only from the other side."
            return False
        matching_keys = [key for key in self.list_held_keys() if key.name == lock.name]
        if not matching_keys:
            self.message = f"Locked. It needs {replace_unprintable(lock.name)}."
            return False
        key = min(matching_keys, key=lambda key: key.spent)
        if key.spent:
            self.spent_keys.add((self.floor_index, key))
            self.message = f"You use up {replace_unprintable(key.name)}."
        self.opened_locks.add((self.floor_index, lock))
        return True

    def _descend_stairs(self) -> None:
        """Move to the next floor, or win the game on the last floor."""
        if self.floor_index + 1 == len(self.dungeon.floors):
            self.has_won = True
            self.message = "You found the way out! Press any key."
        else:
            self.floor_index += 1
            self.cell = self.level.stairs_up
            self.message = "You go down. Space climbs the stairs again."
            self._enter_room(self.level.start)

    def _format_room_label(self, room: Room) -> str:
        if room.name is None:
            return f"room {self.level.rooms.index(room) + 1}"
        return replace_unprintable(str(room.name))


def replace_unprintable(text: str) -> str:
    """Return `text` with each unprintable character replaced by "?", so that a font can draw it."""
    return "".join(character if character.isprintable() else "?" for character in text)
