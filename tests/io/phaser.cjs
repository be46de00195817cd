// Parse a .tmj file with Phaser, and print its tilesets, layers and objects as JSON.
const { readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");

const root = dirname(require.resolve("phaser/package.json"));
// Stub browser detection: the parser does not use it, but one of its imports runs it.
require.cache[join(root, "src/device/index.js")] = { exports: { features: {} }, loaded: true };
const parse = require(join(root, "src/tilemaps/parsers/tiled/ParseJSONTiled.js"));
const map = parse("level", JSON.parse(readFileSync(process.argv[2], "utf8")), false);

console.log(JSON.stringify({
  tilesets: map.tilesets.map((tileset) => [tileset.name, tileset.firstgid, tileset.total]),
  layers: map.layers.map((layer) => ({
    name: layer.name,
    x: layer.x,
    visible: layer.visible,
    ids: layer.data.map((row) => row.map((tile) => tile.index)),
  })),
  objects: Object.fromEntries(
    map.objects.map((layer) => [layer.name, layer.objects.map((object) => object.name)]),
  ),
}));
