"""The stage that prunes the rooms outside the main connected component."""

import networkx as nx

from planner.pipeline.draft import Draft


def prune_disconnected_rooms(draft: Draft) -> None:
    """Keep the component with the anchor, or else the largest. The lowest room index wins a tie."""
    if draft.component_count == 1:
        return
    anchor_room = draft.stairs.start if draft.stairs.anchor else None
    main_component = max(
        nx.connected_components(draft.graph),
        key=lambda component: (anchor_room in component, len(component), -min(component)),
    )
    graph = draft.graph.copy()
    graph.remove_nodes_from(set(graph) - main_component)
    draft.graph = graph
