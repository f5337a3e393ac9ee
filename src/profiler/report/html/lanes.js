// Draws one request: the warp's 32 lanes above, and the 32-byte sectors that they touch below.
const WARP = 32;
const SECTOR = 32;
// Okabe and Ito's colours, which stay apart under the common colour deficiencies.
const FIELD_COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#c9bd22'];
const NO_FIELD = '#8793a2';

const modulo = (value, size) => ((value % size) + size) % size;

const laneMiddle = (lane) => (lane + 0.5) * canvasWidth() / WARP;

// On a narrow screen, only every fourth lane or bank has room for its number.
const numberAt = (place, y) => (canvasWidth() > 500 || place % 4 === 0) && svg('text', {x: laneMiddle(place), y}, String(place));

function drawLane(lane, isActive) {
  const width = 0.75 * canvasWidth() / WARP;
  return [numberAt(lane, 9),
          svg('rect', {x: laneMiddle(lane) - width / 2, y: 12, width, height: 8, rx: 2, class: isActive ? 'lane' : 'lane idle'})];
}

const drawWire = (lane, x) => svg('line', {x1: laneMiddle(lane), y1: 20, x2: x, y2: 48, class: 'wire'});

const paintBytes = (colour, isUsed) => (box) => [
  svg('rect', {...box, fill: colour, class: isUsed ? 'used' : 'wasted'}),
  !isUsed && svg('rect', {...box, class: 'hatching'}),
];

// Without debug information, the pieces in which a struct moves stand for its fields.
function fieldsOf({fields, elementBytes, now}) {
  const count = Math.ceil(elementBytes / now.width);
  const piece = (_, i) => [`bytes ${i * now.width}\u2013${(i + 1) * now.width - 1}`, i * now.width, now.width];
  const parts = fields.length > 0 ? fields : Array.from({length: Math.min(count, 512)}, piece);
  let named = 0;
  return parts.map(([name, offset, size]) => (
    {name: name || 'padding', offset, size, colour: name ? FIELD_COLOURS[named++ % FIELD_COLOURS.length] : NO_FIELD}));
}

// Returns a function from a byte's offset, and whether a lane uses it, to its field.
function fieldFinder(finding, fields, request) {
  const fieldAt = (inElement) =>
    fields.find(({offset, size}) => inElement >= offset && inElement < offset + size) ?? {colour: NO_FIELD};
  if (fields.length === 0) return (_, isUsed) => ({colour: isUsed ? FIELD_COLOURS[0] : NO_FIELD});
  const keepsStructs = request === finding.now || ['under-aligned', 'split-access', 'odd-size'].includes(finding.cause);
  if (!keepsStructs) return () => fieldAt(finding.now.inElement);
  // Lanes need not be a whole number of structs apart, so a byte counts from the nearest lane's struct.
  const middle = (request.width - 1) / 2;
  const nearest = (offset) => request.offsets.reduce((a, b) => (Math.abs(b + middle - offset) < Math.abs(a + middle - offset) ? b : a));
  return (offset) => fieldAt(modulo(offset - nearest(offset) + request.inElement, finding.elementBytes));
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

// The stretches of a sector that are painted alike.
function runsIn(sector, used, fieldOf) {
  const runs = [];
  for (let i = 0; i < SECTOR; ++i) {
    const isUsed = used.has(sector * SECTOR + i);
    const {name, colour} = fieldOf(sector * SECTOR + i, isUsed);
    const last = runs.at(-1);
    if (last?.isUsed === isUsed && last.name === name) ++last.bytes;
    else runs.push({first: i, bytes: 1, isUsed, name, colour});
  }
  return runs;
}

function drawRequest({caption, request, layout: {used, places, length}, runs}, scale) {
  const margin = (canvasWidth() - length * scale) / 2;
  const shapes = [];
  for (let lane = 0; lane < WARP; ++lane) {
    const offset = request.offsets[request.lanes ? request.lanes.indexOf(lane) : lane];
    shapes.push(drawLane(lane, offset !== undefined));
    if (offset === undefined) continue;
    shapes.push(drawWire(lane, margin + (places.get(Math.floor(offset / SECTOR)) + (offset % SECTOR) + request.width / 2) * scale));
  }
  [...places.values()].forEach((place, i) => {
    const box = (first, bytes) => ({x: margin + (place + first) * scale, y: 48, width: bytes * scale, height: 24});
    shapes.push(runs[i].map(({first, bytes, colour, isUsed}) => paintBytes(colour, isUsed)({...box(first, bytes), 'data-bytes': bytes})),
                svg('rect', {...box(0, SECTOR), class: 'sector'}));
  });
  const mean = request.meanSectors ? ` (the mean is ${Number(request.meanSectors.toFixed(1))})` : '';
  const summary = `each lane asks for ${counted(request.width, 'byte')}, and the warp uses ${used.size} of the ` +
                  `${places.size * SECTOR} bytes in ${counted(places.size, 'sector')}${mean}`;
  return picture(caption, summary, 74, shapes);
}

// A key for each way in which bytes were painted.
function drawLegend(runs) {
  const mostNamed = 3;
  const keys = new Map();
  for (const {name, colour, isUsed} of [...runs.filter((run) => run.isUsed), ...runs]) {
    const key = `${colour} ${isUsed}`;
    if (!keys.has(key)) keys.set(key, {colour, isUsed, names: new Set()});
    if (name) keys.get(key).names.add(name);
  }
  return legend([...keys.values()].map(({colour, isUsed, names}) => {
    const subject = [...names].slice(0, mostNamed).join(', ') + (names.size > mostNamed ? ' and more' : '');
    return [`${subject}${subject && ': '}${isUsed ? 'used' : 'moved but not used'}`, paintBytes(colour, isUsed)];
  }));
}

function drawLanes(finding) {
  if (!finding.now) return [];
  const fields = fieldsOf(finding);
  const views = [[`A typical request now (${finding.predicted ? 'predicted' : 'measured'})`, finding.now],
                 ['After the fix (predicted)', finding.fixed]].filter(([, request]) => request).map(([caption, request]) => {
    const layout = layOut(request);
    const fieldOf = fieldFinder(finding, fields, request);
    return {caption, request, layout, runs: [...layout.places.keys()].map((sector) => runsIn(sector, layout.used, fieldOf))};
  });
  // Only the first requests of a few warps are recorded, and a loop may go on quite differently.
  const [drawn, mean] = [views[0].layout.places.size, finding.now.meanSectors];
  if (mean && Math.max(drawn / mean, mean / drawn) > 1.5) {
    return html('p', {class: 'faint untypical'}, `The mean request touches ${Number(mean.toFixed(1))} sectors. ` +
                'None of the recorded requests is close to that, so none is drawn.');
  }
  // One scale for both, so that fewer sectors look like fewer.
  const scale = Math.min(4, (canvasWidth() - 2) / Math.max(...views.map(({layout}) => layout.length)));
  return [views.map((view) => drawRequest(view, scale)), drawLegend(views.flatMap(({runs}) => runs.flat()))];
}
