// What links, forms, buttons and keys do.

const nearEnd = new IntersectionObserver(
  (seen) => seen.forEach(({ isIntersecting, target }) => isIntersecting && showMore(target)),
  { rootMargin: "600px" },
);

// Runs whenever a part of the page is new.
function enliven() {
  nearEnd.disconnect();
  all("#items [rel=next]").forEach((link) => nearEnd.observe(link));
  // The chart is one stop for Tab, and the arrows move within it.
  const stop = one(".bars [aria-current=true]") ?? all(".bars a").at(-1);
  for (const bar of all(".bars a")) bar.tabIndex = bar === stop ? 0 : -1;
  one(".bars")?.scrollTo(stop ? stop.parentNode.offsetLeft - innerWidth / 2 : 0, 0);
  for (const code of all(".code:not(:has(button))")) {
    code.insertAdjacentHTML("beforeend", '<button type="button" data-copy>Copy</button>');
  }
  for (const page of all(".page:not(.seen)")) {
    page.classList.add("seen");
    if (byId("unfold")?.ariaPressed === "true") all(".fold", page).forEach((fold) => (fold.open = true));
  }
  if (byId("matches")) setCurrent(byId("matches").dataset.current);
  if (byId("browse")) sessionStorage.list = JSON.stringify({ search: location.search, entry });
}

// Matches

function setCurrent(number) {
  const matches = byId("matches");
  matches.dataset.current = number;
  all("mark.current").forEach((mark) => mark.classList.remove("current"));
  all(`[data-match="${number}"]`).forEach((mark) => mark.classList.add("current"));
  if (/^\d+$/.test(number)) matches.textContent = `Match ${number} of ${matches.dataset.total}`;
}

function setHit(message) {
  all(".hit").forEach((other) => other.classList.remove("hit"));
  message?.classList.add("hit");
}

function reveal(message = one(".hit")) {
  if (!message) return;
  setHit(message);
  for (let fold = message; (fold = fold.parentNode.closest("details")); ) fold.open = true;
  if (!document.activeElement?.closest("#find")) message.focus({ preventScroll: true });
  const target = one(".current", message) ?? message.closest(".fold") ?? message;
  target.scrollIntoView({ block: target.offsetHeight < innerHeight / 2 ? "center" : "start" });
}

let stepping = Promise.resolve();

async function stepToMatch(step) {
  const { current, total } = byId("matches")?.dataset ?? {};
  if (!Number(total)) return;
  const next = step > 0 ? Math.floor(current) + 1 : Math.ceil(current) - 1;
  const number = ((next - 1 + Number(total)) % total) + 1;
  const address = addressWith({ match: number, start: null, stop: null, whole: null });
  const mark = one(`[data-match="${number}"]`);
  if (!mark) return turnTo(address);
  setCurrent(number);
  reveal(mark.closest(".message"));
  rename(address);
}

// Forms

let pause = null;

function followForm(form) {
  clearTimeout(pause);
  pause = null;
  // A half-typed date is left out, and says so.
  const isUsable = ([name, value]) => value && form.elements[name].validity.valid;
  const given = new URLSearchParams([...new FormData(form)].filter(isUsable));
  // One character too many is enough to be refused, and a browser would not send many more.
  if (given.has("q")) given.set("q", [...given.get("q")].slice(0, Number(byId("q").dataset.limit) + 1).join(""));
  const address = form.getAttribute("action") + (given.size ? `?${given}` : "");
  if (form.id === "find") return (stepping = given.size ? turnTo(address) : stopFinding(address));
  return byId("browse") ? turnTo(address) : visit(address);
}

function stopFinding(address) {
  const hit = one(".hit");
  return turnTo(hit ? `${address}?at=${hit.id.slice(1)}` : address);
}

function noteDate({ target }) {
  if (target.type !== "date") return;
  target.classList.toggle("unset", !target.value && target.validity.valid);
  target.classList.toggle("unfinished", !target.validity.valid);
}

// A date that is only begun sends no input event.
for (const event of ["input", "keyup", "focusout"]) on(event, noteDate);

on("input", ({ target: { form } }) => {
  if (form?.id !== "find" && !(form && byId("browse"))) return;
  clearTimeout(pause);
  pause = setTimeout(() => form.isConnected && followForm(form), form.id === "find" ? 200 : 80);
});

async function write(form) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const body = new URLSearchParams(new FormData(form));
  const reply = await ask(form.getAttribute("action"), { method: "POST", body });
  if (reply?.redirected) await show(reply.url, null, () => history.replaceState(null, "", reply.url));
  else if (reply) showPage(await pageOf(reply));
  form.ariaBusy = null;
}

on("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.method === "post") return write(form);
  await followForm(form);
  one(".row")?.focus();
});

// Links and buttons

async function copy(button) {
  await navigator.clipboard.writeText(one("code", button.parentNode).textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function switchTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? usual) === "dark" ? "light" : "dark";
  // Back at the system's theme, the viewer follows the system again.
  localStorage.theme = root.dataset.theme === usual ? "" : root.dataset.theme;
}

function switchFolds(button) {
  const isUnfolded = button.ariaPressed !== "true";
  const place = currentPlace();
  const folds = all(".fold:not(.artifact)");
  // What was at the top may be folded away, so its outermost fold stays in view instead.
  const closed = !isUnfolded && place.anchor && folds.find((fold) => fold.contains(byId(place.anchor[0])));
  const anchor = closed ? [closed.id, Math.max(closed.getBoundingClientRect().top, topEdge())] : place.anchor;
  restore({ ...place, anchor, isUnfolded, folds: folds.map((fold) => [fold.id, isUnfolded]) });
}

async function follow(link) {
  const isHere = link.pathname === location.pathname;
  const at = new URLSearchParams(link.search).get("at");
  if (link.matches(".skip")) return one("main :is(a[href], .message)")?.focus();
  if (link.matches(".more a")) return showMore(link);
  if (link.matches("[data-whole]")) {
    const message = link.closest(".message");
    const gainsAStart = all(".rest", message).length > 1;
    await showWhole(link);
    return gainsAStart ? reveal(message) : message.focus({ preventScroll: true });
  }
  if (link.id === "back") return visit(link.href, keptPlace(JSON.parse(sessionStorage.getItem("list"))?.entry));
  if (isHere && at) {
    const address = addressWith({ at, match: null, start: null, stop: null, whole: null, subagent: null });
    if (!byId(`m${at}`) || byId("matches").textContent) return turnTo(address);
    rename(address);
    return reveal(byId(`m${at}`));
  }
  // A filter keeps the keyboard where it was.
  const place = isHere && link.closest("#browse") && currentPlace();
  await visit(link.href);
  if (place) restoreFocus(place);
}

on("click", (event) => {
  const control = event.target.closest("a[href], button");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (control.id === "theme") switchTheme();
  if (control.id === "unfold") switchFolds(control);
  if (control.matches("[data-copy]")) copy(control);
  if (control.dataset.step) stepping = stepping.finally(() => stepToMatch(Number(control.dataset.step)));
  if (control.matches("a:not([target])")) {
    event.preventDefault();
    // Safari gives a clicked link no focus.
    control.focus({ preventScroll: true });
    // The second click of a double one may land on the page that the first one opened.
    if (event.detail < 2) follow(control);
  }
});

// Keys

function move(selector, step) {
  const stops = all(selector).filter((stop) => stop.checkVisibility());
  const here = stops.indexOf(document.activeElement);
  const inView = () => stops.find((stop) => stop.getBoundingClientRect().top > 60);
  const next = here < 0 ? inView() : stops[here + step];
  (next ?? (step < 0 && selector === ".row" ? byId("q") : null))?.focus();
}

on("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || one(":popover-open")) return;
  const isList = Boolean(byId("browse"));
  const keyed = all("[data-key]").find((control) => control.dataset.key === key);
  const down = { j: 1, k: -1, ...(isList && { ArrowDown: 1, ArrowUp: -1 }) }[key];
  const right = target.closest(".bars") && { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (target.name === "find" && key === "Enter") {
    if (pause) followForm(target.form);
    else one(`[data-step="${event.shiftKey ? -1 : 1}"]`).click();
  } else if (target.matches("input, select")) {
    if (key === "Escape" && target.name === "find") {
      target.blur();
      one(".hit")?.focus({ preventScroll: true });
    } else if (key === "Escape" && !target.value) return target.blur();
    else if (key === "ArrowDown" && isList && target.name === "q") move(".row", 1);
    else return;
  } else if (right) move(".bars a", right);
  else if (down) move(isList ? ".row" : ".turn > .message, .fold > summary, .more a", down);
  else if (keyed?.matches("input")) {
    keyed.focus();
    keyed.select();
  } else if (keyed) keyed.click();
  else return;
  event.preventDefault();
});
