// Draws one request: the warp's 32 lanes above, and the 32-byte sectors that they touch below.
const WARP = 32;
const SECTOR = 32;
const CANVAS = 1056;
// Okabe and Ito's colours, which stay apart under the common colour deficiencies.
const FIELD_COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#c9bd22'];
const NO_FIELD = '#8793a2';

const modulo = (value, size) => ((value % size) + size) % size;

// Without debug information, the pieces in which a struct moves stand for its fields.
function fieldsOf({fields, elementBytes, now}) {
  const count = Math.ceil(elementBytes / now.width);
  const piece = (_, i) => [`bytes ${i * now.width}\u2013${(i + 1) * now.width - 1}`, i * now.width, now.width];
  const parts = fields.length > 0 ? fields : Array.from({length: Math.min(count, 512)}, piece);
  let named = 0;
  return parts.map(([name, offset, size]) => (
    {name: name || 'padding', offset, size, colour: name ? FIELD_COLOURS[named++ % FIELD_COLOURS.length] : NO_FIELD}));
}

// Returns a function from a byte's offset, and whether a lane uses it, to its colour.
function colouring(finding, fields, picture) {
  const colourAt = (inElement) =>
    fields.find(({offset, size}) => inElement >= offset && inElement < offset + size)?.colour ?? NO_FIELD;
  if (fields.length === 0) return (_, isUsed) => (isUsed ? FIELD_COLOURS[0] : NO_FIELD);
  const keepsStructs = picture === finding.now || ['under-aligned', 'split-access', 'odd-size'].includes(finding.cause);
  if (!keepsStructs) return () => colourAt(finding.now.inElement);
  const start = picture.offsets[0] - picture.inElement;
  return (offset) => colourAt(modulo(offset - start, finding.elementBytes));
}

// The sectors side by side, with a gap where memory is skipped. Lengths are in bytes.
function layOut({offsets, width}) {
  const used = new Set(offsets.flatMap((offset) => Array.from({length: width}, (_, i) => offset + i)));
  const sectors = [...new Set([...used].map((offset) => Math.floor(offset / SECTOR)))].sort((a, b) => a - b);
  const places = new Map();
  let length = 0;
  sectors.forEach((sector, i) => {
    if (i > 0) length += sector === sectors[i - 1] + 1 ? 2 : 12;
    places.set(sector, length);
    length += SECTOR;
  });
  return {used, places, length};
}

function drawSector(sector, left, scale, used, colourOf) {
  const runs = [];
  for (let i = 0; i < SECTOR; ++i) {
    const isUsed = used.has(sector * SECTOR + i);
    const colour = colourOf(sector * SECTOR + i, isUsed);
    const last = runs.at(-1);
    if (last?.isUsed === isUsed && last.colour === colour) ++last.bytes;
    else runs.push({first: i, bytes: 1, isUsed, colour});
  }
  const box = (first, bytes) => ({x: left + first * scale, y: 44, width: bytes * scale, height: 24});
  const draw = (kind, wanted) => runs.filter(({isUsed}) => isUsed === wanted).map(({first, bytes, colour}) =>
    svg('rect', {...box(first, bytes), fill: colour, class: kind, 'data-bytes': bytes}));
  return svg('g', {}, draw('wasted', false), svg('rect', {...box(0, SECTOR), class: 'hatching'}), draw('used', true),
             svg('rect', {...box(0, SECTOR), class: 'sector'}));
}

function drawRequest(caption, picture, {used, places, length}, scale, colourOf) {
  const margin = (CANVAS - length * scale) / 2;
  const pitch = CANVAS / WARP;
  const shapes = [];
  for (let lane = 0; lane < WARP; ++lane) {
    const offset = picture.offsets[picture.lanes ? picture.lanes.indexOf(lane) : lane];
    const isIdle = offset === undefined;
    const middle = (lane + 0.5) * pitch;
    shapes.push(svg('rect', {x: middle - 12, y: 1, width: 24, height: 14, rx: 3, class: isIdle ? 'lane idle' : 'lane'}));
    if (isIdle) continue;
    const place = places.get(Math.floor(offset / SECTOR)) + (offset % SECTOR) + picture.width / 2;
    shapes.push(svg('text', {x: middle, y: 12}, String(lane)),
                svg('line', {x1: middle, y1: 15, x2: margin + place * scale, y2: 44, class: 'wire'}));
  }
  for (const [sector, place] of places) shapes.push(drawSector(sector, margin + place * scale, scale, used, colourOf));
  const summary = `one request of ${picture.width} byte${picture.width === 1 ? '' : 's'} a lane uses ${used.size} of the ` +
                  `${places.size * SECTOR} bytes in ${places.size} sector${places.size === 1 ? '' : 's'}`;
  return html('figure', {}, html('figcaption', {}, html('b', {}, caption), `: ${summary}`),
              svg('svg', {viewBox: `0 0 ${CANVAS} 70`, role: 'img', 'aria-label': summary}, shapes));
}

function drawLegend(fields) {
  const mostNamed = 14;
  const key = (text, attributes) => html('span', {}, html('span', attributes), text);
  return html('div', {class: 'legend'},
              key('used', {class: 'swatch solid'}), key('moved but not used', {class: 'swatch striped'}),
              fields.length > 0 && html('span', {}, 'Each struct, left to right:'),
              fields.slice(0, mostNamed).map(({name, colour}) => key(name, {class: 'swatch', style: `background:${colour}`})),
              fields.length > mostNamed && `and ${fields.length - mostNamed} more`);
}

function drawLanes(finding) {
  if (!finding.now) return [];
  const fields = fieldsOf(finding);
  const views = [[`Now (${finding.predicted ? 'predicted' : 'measured'})`, finding.now], ['After the fix (predicted)', finding.fixed]]
    .filter(([, picture]) => picture).map(([caption, picture]) => ({caption, picture, layout: layOut(picture)}));
  // One scale for both, so that fewer sectors look like fewer.
  const scale = Math.min(4, (CANVAS - 2) / Math.max(...views.map(({layout}) => layout.length)));
  return [...views.map(({caption, picture, layout}) =>
    drawRequest(caption, picture, layout, scale, colouring(finding, fields, picture))), drawLegend(fields)];
}
