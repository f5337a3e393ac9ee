// Draws one request to shared memory: the lanes above, and below them the words that they want, piled up by bank.
const BANKS = 32;
const WORD = 4;

// The phase that takes the most wavefronts: for each bank, its distinct words with the lanes that want them.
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

const paintWord = (waits) => (box) => svg('rect', {...box, class: waits ? 'word waits' : 'word'});

function drawBankRequest(caption, request) {
  const {number, piles, turns} = slowestPhase(request);
  const width = 0.85 * canvasWidth() / BANKS;
  const height = turns > 8 ? 96 / turns : 13;
  const shapes = [];
  const wired = new Set();
  piles.forEach((pile, bank) => {
    const x = laneMiddle(bank) - width / 2;
    shapes.push(svg('rect', {x, y: 48, width, height: turns * height + 1, class: 'bank'}), numberAt(bank, 60 + turns * height));
    [...pile.values()].forEach((lanes, turn) => {
      shapes.push(paintWord(turn > 0)({x: x + 1, y: 49 + turn * height, width: width - 2, height: height - 1}));
      for (const lane of lanes) {
        if (!wired.has(lane)) shapes.push(drawWire(lane, laneMiddle(bank)));
        wired.add(lane);
      }
    });
  });
  for (let lane = 0; lane < WARP; ++lane) shapes.push(drawLane(lane, wired.has(lane)));
  const {lanesPerPhase} = request;
  const who = lanesPerPhase >= WARP ? 'the lanes'
    : `lanes ${number * lanesPerPhase}\u2013${(number + 1) * lanesPerPhase - 1}, which are served together,`;
  const banks = piles.filter((pile) => pile.size > 0).length;
  return picture(caption, `${who} use ${banks} of the ${BANKS} banks and take ${counted(turns, 'wavefront')}`,
                 64 + turns * height, shapes);
}

function drawBanks(finding) {
  return [drawBankRequest(`The worst request now (${finding.predicted ? 'predicted' : 'measured'})`, finding.now),
          drawBankRequest('After the fix (predicted)', finding.fixed),
          legend([['a word that is served at once', paintWord(false)], ['a word that waits for its bank', paintWord(true)]])];
}
