"""The room queries that depend on keys."""

import itertools
import pickle
from collections import Counter, deque

import attrs
import networkx as nx
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

import planner
from planner import Key, Lock, PlanError, solve
from planner.missions.mission_graph import MissionGraph
from planner.queries.held_keys import list_shut_door_sets
from tests.missions.reference_search import find_entered_nodes
from tests.support import create_row_level

ROW = create_row_level(*"abcd")
HELD_KEYS = st.lists(
    st.sampled_from([Key("s", (0, 0), True)] * 4 + [Key("s", (0, 0)), Key("a", (0, 0))]), max_size=3
)


@st.composite
def locked_levels(draw):
    """Levels with drops, locks on several roads, and names of both key kinds."""
    level = planner.generate(rooms=6, seed=draw(st.integers(0, 15)))
    drop_flags = st.sampled_from([False, False, False, True])
    roads = tuple(attrs.evolve(road, one_way=draw(drop_flags)) for road in level.roads)
    doors_by_lock = {}
    for road in roads:
        if (lock_index := draw(st.none() | st.integers(0, 4))) is not None:
            doors_by_lock.setdefault(lock_index, []).append(draw(st.sampled_from(road.doors)))
    names = st.sampled_from("ssa")
    locks = tuple(Lock(doors, None, draw(names)) for doors in doors_by_lock.values())
    keys = tuple(
        Key(draw(names), cell, spent=not draw(drop_flags))
        for room in level.rooms
        for cell in sorted(room.cells)[: draw(st.integers(0, 2))]
    )
    return attrs.evolve(level, roads=roads, locks=locks, keys=keys)


def _search_distances(level, start, keys, shut_roads, first_road=None):
    """Return each room's distance in roads, by a search of every (room, opened locks) state."""
    lock_by_road = {level.road_of(door): lock for lock in level.locks for door in lock.doors}
    counts = Counter((key.name, key.spent) for key in keys)
    queue = deque([(start, frozenset())])
    state_distances, distances = {queue[0]: 0}, {}
    while queue:
        room, opened = state = queue.popleft()
        distances.setdefault(room, state_distances[state])
        for road in [first_road] if first_road and not state_distances[state] else level.roads:
            if road in shut_roads or room not in road.rooms[: 1 if road.one_way else 2]:
                continue
            lock, next_opened = lock_by_road.get(road), opened
            if lock and not counts[lock.name, False]:
                next_opened = opened | {lock}
                if sum(other.name == lock.name for other in next_opened) > counts[lock.name, True]:
                    continue
            if (successor := (road.other(room), next_opened)) not in state_distances:
                state_distances[successor] = state_distances[state] + 1
                queue.append(successor)
    return distances


def _lock_row(names, keys):
    """Return `ROW` with a lock for each of `names`, and `keys` as (room, name, spent) tuples."""
    roads = [ROW.road_between(ROW.room(a), ROW.room(b)) for a, b in itertools.pairwise("abcd")]
    return attrs.evolve(
        ROW,
        locks=tuple(Lock(road.doors[:1], None, name) for road, name in zip(roads, names) if name),
        keys=tuple(
            Key(name, sorted(ROW.room(room).cells)[index], spent)
            for index, (room, name, spent) in enumerate(keys)
        ),
    )


@seed(1)
@given(locked_levels(), HELD_KEYS, st.data())
def test_routes_match_exhaustive_search(level, keys, data):
    start = data.draw(st.sampled_from(level.rooms))
    shut = data.draw(st.lists(st.sampled_from(level.doors), max_size=1))
    shut_roads = [level.road_of(door) for door in shut]
    expected = _search_distances(level, start, keys, shut_roads)
    rooms = planner.reachable(level, start, iter(shut), keys=iter(keys))
    assert set(rooms) == set(expected)
    assert [expected[room] for room in rooms] == sorted(expected.values())
    for room in level.rooms:
        route = planner.route(level, start, room, shut, keys=keys)
        door = planner.find_next_door(level, start, room, shut, keys=keys)
        assert (len(route) - 1 if route else None) == expected.get(room)
        assert (door is not None) == bool(expected.get(room))
        if door:
            road = level.road_of(door)
            assert door.room == start
            assert road.other(start) == route[1]
            assert _search_distances(level, start, keys, shut_roads, road)[room] == expected[room]


@seed(2)
@given(locked_levels())
def test_stages_and_unreachable_rooms_partition_level(level):
    mission = MissionGraph.from_level(level)
    expected = {level.rooms[node] for node in find_entered_nodes(mission)}
    stages = planner.compute_stages(level)
    assert Counter(itertools.chain(*stages)) == Counter(expected)
    assert set(stages[0]) == set(planner.reachable(level, level.start, keys=[]))
    assert set(solve(level).unreachable_rooms) == set(level.rooms) - expected


@seed(3)
@given(locked_levels(), st.data())
def test_resumed_answer_is_printable_and_has_steps(level, data):
    start = data.draw(st.sampled_from(level.rooms))
    keys = data.draw(st.lists(st.sampled_from(["s", "a", *level.keys]), max_size=3))
    answer = solve(level, start=start, keys=keys, opened=level.locks[:1])
    assert (answer.walkthrough or answer.trap)[0] == start
    assert (answer.steps is not None) == answer.winnable
    assert ("(unreachable: " in str(answer)) == bool(answer.unreachable_rooms)


def test_next_door_selects_usable_parallel_road():
    level = planner.from_tiles(
        [
            "#############",
            "#....###....#",
            "#.<..+,+....#",
            "#....###....#",
            "#....+,+..>.#",
            "#....###....#",
            "#############",
        ]
    )
    a, b = level.start, level.exit
    for locked_door, free_door in itertools.permutations(level.doors_of(a)):
        locked = attrs.evolve(level, locks=(Lock([locked_door], None, "red"),))
        assert planner.find_next_door(locked, a, b, keys=[]) == free_door
        assert planner.find_next_door(locked, a, b, keys=["red"]) == free_door
        assert planner.find_next_door(locked, a, b, [free_door], keys=["red"]) == locked_door
        assert planner.find_next_door(locked, a, b, [free_door], keys=[]) is None
        assert planner.find_next_door(locked, a, b, [free_door]) == locked_door


def test_spent_key_can_open_unpaired_door():
    level = _lock_row(["s", None, "s"], [("a", "s", True)])
    road = level.road_of(level.locks[0].doors[0])
    roads = tuple(other for other in level.roads if other != road)
    level = attrs.evolve(level, roads=roads, unpaired_doors=road.doors)
    room = level.locks[0].doors[0].room
    assert level.locks[1].doors in list_shut_door_sets(level, ["s"], [room])
    assert planner.reachable(level, level.start, keys=["s"]) == (level.start,)


def test_name_with_both_kinds_is_spent_unless_count_implies_reusable_key():
    level = _lock_row("sss", [("a", "s", True), ("d", "s", False)])

    def count_rooms(keys):
        return len(planner.reachable(level, level.start, keys=keys))

    assert count_rooms(None) == 4
    assert count_rooms({"s": 0}) == 1
    assert count_rooms("s") == count_rooms(level.keys[0]) == 2
    assert count_rooms(Counter(s=2)) == count_rooms(level.keys[1]) == 4


def test_too_many_ways_to_spend_keys_raises(monkeypatch):
    monkeypatch.setattr("planner.queries.held_keys._MAX_ALTERNATIVES", 2)
    level = _lock_row("sss", [("a", "s", True)])
    with pytest.raises(PlanError, match="keys can be spent in over 2 ways"):
        planner.reachable(level, level.room("b"), keys=["s"])


def test_stages_count_spent_keys_and_pass_through_exit():
    level = _lock_row(["s", "s", "red"], [("a", "s", True), ("b", "s", True), ("d", "red", False)])
    a, b, c, d = map(level.room, "abcd")
    level = attrs.evolve(level, exit=b, stairs_down=b.center)
    assert planner.compute_stages(level) == ((a,), (b,), (c,))
    assert planner.find_required_keys(level, a) == frozenset()
    assert planner.find_required_keys(level, c) == {"s"}
    with pytest.raises(PlanError, match="no play enters"):
        planner.find_required_keys(level, d)
    answer = pickle.loads(pickle.dumps(solve(level)))
    assert answer.fair
    assert answer.unreachable_rooms == (d,)
    assert str(answer).endswith("(the way: a > b) (unreachable: d)")


def test_answer_is_printable_if_rooms_beyond_exit_exceed_state_limit(monkeypatch):
    monkeypatch.setattr("planner.missions.search.MAX_STATES", 3)
    graph = nx.Graph([("a", "b")], start="a", exit="b", spent="s")
    graph.add_edges_from([("b", leaf) for leaf in range(6)], lock="s")
    graph.add_nodes_from(["a", *range(4)], keys="s")
    assert "the unreachable rooms are unknown" in str(solve(graph))


def test_held_key_is_not_collected_again():
    level = _lock_row([None, "s", "s"], [("a", "s", True)])
    for start, keys in itertools.product(level.rooms[:2], (["s"], level.keys)):
        assert not solve(level, start=start, keys=keys).winnable
    assert solve(level, keys=["s", "s"]).fair
    assert "take" not in str(solve(level, keys=["s", "s"]))


def test_opened_lock_accounts_for_one_key():
    level = _lock_row(["s", None, "s"], [("a", "s", True)])
    room, lock = level.room("b"), level.locks[0]
    assert not solve(level, start=room, opened=[lock]).winnable
    assert solve(level, start=room, opened=lock.doors, visited=[]).winnable


def test_key_object_removes_that_key():
    level = _lock_row([None, "s", "s"], [("a", "s", True), ("d", "s", True)])
    assert solve(level, keys=[level.keys[1]]).winnable
    assert not solve(level, keys=[level.keys[0]]).winnable


def test_steps_omit_detour_to_held_key():
    level = _lock_row(["red"], [("a", "red", False)])
    assert solve(level, keys=["red"]).steps == planner.stairs_distance(level) < solve(level).steps


def test_graph_infers_collected_key_from_its_own_start():
    graph = nx.path_graph(["gate", "first", "hall", "nook"])
    graph.graph.update(start="gate", exit="boss", spent="s")
    graph.add_nodes_from(["first", "nook"], keys="s")
    graph.edges["first", "hall"]["one_way"] = "hall"
    graph.add_edges_from([("hall", "lobby"), ("lobby", "boss")], lock="s")
    assert solve(graph, start="hall", keys=["s"]).fair
    assert not solve(graph, start="hall", keys=["s"], visited=["nook"]).winnable
    assert solve(graph, start="lobby", opened=[("lobby", "hall")]).fair
    with pytest.raises(PlanError, match=r"opened has \('gate', 'first'\).*locked edges"):
        solve(graph, opened=[("gate", "first")])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve(ROW, start="a"), "start='a' is not a room"),
        (lambda: solve(ROW, exit=ROW.start), "omit the exit"),
        (lambda: solve(ROW, keys=3), "keys must be a list"),
        (lambda: solve(ROW, keys=[3]), "each of keys must be a name or a Key"),
        (lambda: solve(ROW, keys={"s": -1}), "each count in keys"),
        (lambda: solve(ROW, opened=ROW.doors), "opened has .*level.locks"),
        (lambda: solve(ROW, opened=[[]]), "each of opened"),
        (lambda: solve(ROW, visited=ROW.start), "visited must be a list"),
        (lambda: planner.find_next_door(ROW, ROW.start, None), "target_room=None"),
        (lambda: planner.find_required_keys(ROW, "a"), "room='a'"),
        (lambda: planner.compute_stages(ROW.graph), "level must be a Level"),
    ],
)
def test_invalid_argument_raises(call, message):
    with pytest.raises(PlanError, match=message):
        call()
