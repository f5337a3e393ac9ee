// The address says what is shown: "#edit=2", "#kernel=copy", "#filter=co&sort=3". The rest, such as how far the
// reader had scrolled, stays with the browser's entry for that address.
const address = () => new URLSearchParams(location.hash.slice(1));

const addressOf = (parts) => `#${new URLSearchParams(parts)}`;

function remember(facts) {
  history.replaceState({...history.state, ...facts}, '');
}

// For a change within one view, which Back should not step through.
function amendAddress(changes) {
  const parts = Object.entries({...Object.fromEntries(address()), ...changes}).filter(([, value]) => value !== '');
  history.replaceState(history.state, '', addressOf(parts));
}

function link(parts, attributes, ...children) {
  const href = addressOf(parts);
  return html('a', {...attributes, href, onclick: () => remember({left: href, scrolled: scrollY})}, children);
}

// Puts the keyboard and the scroll bar where the reader left them, or else at the start of what was asked for.
function takePlace() {
  const {left, scrolled} = history.state ?? {};
  const links = [...document.querySelectorAll('a')].filter((each) => each.hash === left);
  const part = document.getElementById(address().get('at'))?.querySelector('h2');
  if (links.length > 0) {
    scrollTo(0, scrolled);
    (links.find((each) => each.getBoundingClientRect().top >= 0) ?? links[0]).focus({preventScroll: true});
  } else if (part) {
    part.scrollIntoView();
    part.focus();
  } else {
    scrollTo(0, 0);
    document.querySelector('.opened')?.focus({preventScroll: true});
  }
}
