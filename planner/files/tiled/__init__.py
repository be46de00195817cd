"""The Tiled file format. The code works on its JSON form, and converts XML to and from that."""

MAP_SUFFIXES = ".tmx", ".tmj"
#: Tiled also saves maps as .xml and .json. For a room file, those suffixes are unambiguous.
ROOM_SUFFIXES = *MAP_SUFFIXES, ".xml", ".json"
