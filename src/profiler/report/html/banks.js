// Draws one request to shared memory: the lanes above, and below them the words that they want, piled up by bank.
const BANKS = 32;
const WORD = 4;

// The phase that takes the most turns: for each bank, its distinct words with the lanes that want them.
function slowestPhase({lanes, offsets, width, lanesPerPhase}) {
  const phases = new Map();
  offsets.forEach((offset, i) => {
    const lane = lanes ? lanes[i] : i;
    const number = Math.floor(lane / lanesPerPhase);
    if (!phases.has(number)) phases.set(number, Array.from({length: BANKS}, () => new Map()));
    for (let word = Math.floor(offset / WORD); word * WORD < offset + width; ++word) {
      const pile = phases.get(number)[word % BANKS];
      pile.set(word, [...(pile.get(word) ?? []), lane]);
    }
  });
  return [...phases].map(([number, piles]) => ({number, piles, turns: Math.max(...piles.map((pile) => pile.size))}))
    .reduce((slowest, phase) => (phase.turns > slowest.turns ? phase : slowest));
}

function drawBankRequest(caption, picture) {
  const {number, piles, turns} = slowestPhase(picture);
  const pitch = CANVAS / BANKS;
  const height = turns > 8 ? 96 / turns : 13;
  const shapes = [];
  const wired = new Set();
  piles.forEach((pile, bank) => {
    const left = bank * pitch;
    shapes.push(svg('text', {x: left + pitch / 2, y: 54}, String(bank)),
                svg('rect', {x: left + 2, y: 44, width: pitch - 4, height: 14 + turns * height, class: 'bank'}));
    [...pile.values()].forEach((lanes, turn) => {
      shapes.push(svg('rect', {x: left + 3, y: 58 + turn * height, width: pitch - 6, height: height - 1,
                               class: turn === 0 ? 'word' : 'word waits'}));
      for (const lane of lanes) {
        if (!wired.has(lane)) shapes.push(svg('line', {x1: (lane + 0.5) * pitch, y1: 15, x2: left + pitch / 2, y2: 44, class: 'wire'}));
        wired.add(lane);
      }
    });
  });
  for (let lane = 0; lane < WARP; ++lane) {
    const middle = (lane + 0.5) * pitch;
    shapes.push(svg('rect', {x: middle - 12, y: 1, width: 24, height: 14, rx: 3, class: wired.has(lane) ? 'lane' : 'lane idle'}));
    if (wired.has(lane)) shapes.push(svg('text', {x: middle, y: 12}, String(lane)));
  }
  const {lanesPerPhase} = picture;
  const who = lanesPerPhase >= WARP ? 'the lanes'
    : `lanes ${number * lanesPerPhase}\u2013${(number + 1) * lanesPerPhase - 1}, which are served together,`;
  const banks = piles.filter((pile) => pile.size > 0).length;
  const summary = `${who} use ${banks} of the ${BANKS} banks and take ${turns} turn${turns === 1 ? '' : 's'}`;
  return html('figure', {}, html('figcaption', {}, html('b', {}, caption), `: ${summary}`),
              svg('svg', {viewBox: `0 0 ${CANVAS} ${60 + turns * height}`, role: 'img', 'aria-label': summary}, shapes));
}

function drawBanks(finding) {
  const key = (text, className) => html('span', {}, html('span', {class: `swatch ${className}`}), text);
  return [drawBankRequest(`Now (${finding.predicted ? 'predicted' : 'measured'})`, finding.now),
          drawBankRequest('After the fix (predicted)', finding.fixed),
          html('div', {class: 'legend'}, 'Lanes above, banks below.', key('a word served at once', 'word'), key('a word that waits for its bank', 'word waits'))];
}
