"""The ids of a level's rooms, roads and doors."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import attrs

from planner.model.door import Door
from planner.model.road import Road
from planner.model.room import Room

type LevelObject = Room | Door | Road


class ObjectLists(NamedTuple):
    """The fields of a level that hold its objects."""

    rooms: Sequence[Room]
    roads: Sequence[Road]
    unpaired_doors: Sequence[Door]

    def flatten(self) -> list[LevelObject]:
        """Return the rooms, the roads, the roads' doors and the unpaired doors, in that order."""
        doors = [door for road in self.roads for door in road.doors]
        return [*self.rooms, *self.roads, *doors, *self.unpaired_doors]


@attrs.frozen(eq=False, repr=False)
class IdTable:
    """An id for each item of `lists.flatten()`. Objects compare by value, so cannot store one."""

    lists: ObjectLists
    ids: Sequence[int]
    #: Greater than every id that this level or any of its predecessors has used.
    next_id: int

    @classmethod
    def from_lists(cls, lists: ObjectLists) -> Self:
        """Number the objects of a new level from 1."""
        next_id = 1 + len(lists.rooms) + 3 * len(lists.roads) + len(lists.unpaired_doors)
        return cls(lists, range(1, next_id), next_id)

    @cached_property
    def objects(self) -> list[LevelObject]:
        return self.lists.flatten()

    @cached_property
    def id_by_object(self) -> dict[LevelObject, int]:
        return dict(zip(self.objects, self.ids))

    @cached_property
    def object_by_id(self) -> dict[int, LevelObject]:
        return dict(zip(self.ids, self.objects))

    def derive(
        self, lists: ObjectLists, successors: Iterable[tuple[LevelObject, LevelObject]] = ()
    ) -> IdTable:
        """Return the table of a changed level.

        Args:
            lists: The changed level's objects. One that equals an old object keeps that id.
            successors: Pairs of one of `objects` and the new object that inherits its id.
        """
        # Match by identity first, because hashing every object would dominate an edit's time.
        old_ids = dict(zip(map(id, self.objects), self.ids))
        old_ids |= {id(new): old_ids.pop(id(old)) for old, new in successors if id(old) in old_ids}
        objects = lists.flatten()
        ids = [old_ids.pop(id(obj), 0) for obj in objects]
        next_id = self.next_id
        if unassigned := [index for index, object_id in enumerate(ids) if not object_id]:
            unused_ids = set(old_ids.values())
            unused = {
                old: old_id for old, old_id in zip(self.objects, self.ids) if old_id in unused_ids
            }
            for index in unassigned:
                ids[index] = unused.pop(objects[index], next_id)
                next_id += ids[index] == next_id
        return IdTable(lists, ids, next_id)
