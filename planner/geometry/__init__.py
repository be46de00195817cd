"""Cells, boxes, directions, masks and noise. This package does not depend on the level model."""
