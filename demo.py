"""Print a level and the neighbours of each room."""

import planner

level = planner.generate(width=80, height=30, rooms=10, seed=42)
room_numbers = {room: number for number, room in enumerate(level.rooms, 1)}

rows = [list(row) for row in str(level).splitlines()]
for room in level.rooms:
    label = str(room_numbers[room])
    rows[room.y][room.x : room.x + len(label)] = label
print("\n".join("".join(row) for row in rows), end="\n\n")

for room in level.rooms:
    neighbor_descriptions = (
        f"{room_numbers[neighbor]} to the {door.direction.name.lower()}"
        for door, neighbor in zip(level.doors_of(room), level.neighbors(room))
    )
    print(f"Room {room_numbers[room]} neighbours {', '.join(neighbor_descriptions)}")
