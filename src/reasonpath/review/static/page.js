// People's words reach the page through textContent alone.
const KEYS = "1234567890qwertyiopasdfghjklzxcvb";
const ADVICE = {
  teach: "Mend the suggested codes. A reason's key steps through for, against and not given.",
  measure: "A random sample, with no suggestions. It is never trained on, so it measures the coder fairly.",
};
const $ = (id) => document.getElementById(id);
const main = document.querySelector("main");

let use = "teach", place = 0, item = null, reasons = [];
let saving = Promise.resolve(true);

async function call(path, body) {
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body };
  try {
    const response = await fetch(path, sent);
    const reply = await response.json().catch(() => ({}));
    if (!response.ok) throw new Error(reply.error ?? "Open the address that reasonpath printed last.");
    $("problem").hidden = true;
    return reply;
  } catch (error) {
    const cause = error instanceof TypeError ? "Start `reasonpath review` again." : error.message;
    $("problem").textContent = `${body ? "This change was not saved." : "Nothing could be loaded."} ${cause}`;
    $("problem").hidden = false;
    return null;
  }
}

function showProgress(reply) {
  $("teach").textContent = `Teach: ${reply.taught} coded`;
  $("measure").textContent = `Measure: ${reply.measured} of ${reply.to_measure}`;
  $("coder").textContent = reply.coder;
}

function showSigns() {
  reasons.forEach(({ name, buttons }) => {
    for (const [sign, button] of buttons) {
      button.setAttribute("aria-pressed", item?.signs[name] === sign);
      button.disabled = !item || item.side === -sign;
    }
  });
}

async function load(wanted, at) {
  main.setAttribute("aria-busy", true);
  const reply = (await saving) && (await call(at === undefined ? wanted : `${wanted}?place=${at}`));
  if (reply) {
    [use, place, item] = [wanted, reply.place, reply.item];
    for (const mode in ADVICE) $(mode).setAttribute("aria-pressed", mode === use);
    $("advice").textContent = ADVICE[use];
    $("question").textContent = item?.question ?? "";
    $("text").textContent = item ? item.text || "(only a rating)" : "Nothing is left to code here.";
    $("concept").textContent = item?.concept ?? "";
    $("about").hidden = !item?.concept;
    $("status").textContent = item?.saved ? "Saved." : "";
    for (const id of ["accept", "none", "undecided"]) $(id).disabled = !item;
    $("back").disabled = place === 0;
    showProgress(reply);
    showSigns();
  }
  main.setAttribute("aria-busy", false);
}

function save(signs) {
  item.signs = signs;
  showSigns();
  $("status").textContent = "Saving…";
  const body = JSON.stringify({ id: item.id, signs });
  // One after another, so that the last change is the one that stays.
  const mine = (saving = saving.then(async () => {
    const reply = await call("codes", body);
    if (reply) showProgress(reply);
    if (mine === saving) $("status").textContent = reply ? "Saved." : "Not saved.";
    return Boolean(reply);
  }));
}

const filled = (signs) => Object.fromEntries(reasons.map(({ name }) => [name, signs[name] ?? 0]));
const set = (name, sign) => save(filled({ ...item.signs, [name]: sign }));
const finish = (signs) => (save(signs), load(use, place + 1));

function step(name) {
  const states = item.side ? [0, item.side] : [0, 1, -1];
  set(name, states[(states.indexOf(item.signs[name] ?? 0) + 1) % states.length]);
}

const actions = {
  accept: () => finish(filled(item.signs)),
  none: () => finish(filled({})),
  undecided: () => finish({}),
  back: () => load(use, place - 1),
  teach: () => load("teach"),
  measure: () => load("measure"),
};

// While an answer loads, a key would code one that nobody has read.
const whenIdle = (act) => (event) => main.getAttribute("aria-busy") === "false" && act(event);

function onClick(button, act) {
  button.onclick = whenIdle((event) => {
    if (event.detail) button.blur(); // after the mouse, Enter goes on
    act();
  });
}

document.onkeydown = whenIdle((event) => {
  const pressesOwn = event.key === "Enter" && event.target.matches("button, summary");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || pressesOwn) return;
  const other = use === "teach" ? "measure" : "teach";
  const key = event.key.toLowerCase();
  const button = { enter: "accept", n: "none", u: "undecided", arrowleft: "back", m: other }[key];
  const reason = key.length === 1 && item && reasons[KEYS.indexOf(key)];
  if (button) $(button).click();
  else if (reason) step(reason.name);
  else return;
  event.preventDefault();
});

const study = await call("study");
if (study) {
  document.title = $("study").textContent = `Review: ${study.name}`;
  reasons = study.reasons.map(({ name, topic, supports, blocks }, at) => {
    const row = $("reason").content.firstElementChild.cloneNode(true);
    const [key, label, plus, minus] = row.children;
    key.textContent = KEYS[at]?.toUpperCase() ?? "";
    [label.textContent, plus.textContent, minus.textContent] = [topic, `+ ${supports}`, `− ${blocks}`];
    const buttons = [[1, plus], [-1, minus]];
    for (const [sign, button] of buttons) onClick(button, () => set(name, item.signs[name] === sign ? 0 : sign));
    $("reasons").append(row);
    return { name, buttons };
  });
  for (const id in actions) onClick($(id), actions[id]);
  await load(use);
}
